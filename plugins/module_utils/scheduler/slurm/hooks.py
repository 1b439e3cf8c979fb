"""What slurmd and the `config` module run on a node.

Usage: python3 -m slurm.scheduler.slurm.hooks HOOK NODE [ARGUMENT ...]
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path

from ...core import commands
from ...core.errors import NodeError
from ...system import systemd
from .. import drain, holds
from . import client as slurm
from . import enroot as slurm_enroot
from . import gres as slurm_gres

_HEALTH_SECONDS = 50  # slurmd ends the check after 60.


def health(node: str) -> None:
    """Runs the health checks, and drains the node if one fails, since Slurm ignores their exit status.

    Holds that the scheduler missed, because it was down or has been restored, take effect here too.
    """
    try:
        commands.run(["run-parts", "--exit-on-error", "--report", "/etc/slurm/health.d"], _HEALTH_SECONDS)
    except NodeError as error:
        said = " ".join(str(error).partition(": ")[2].split()) or str(error)
        with holds.editing(check_mode=False) as held:
            held[:] = holds.placed(held, "health", "a health check", said[:200])
    if held := holds.current():
        drain.agree(slurm.Member(node), held, check_mode=False)


def prolog(node: str) -> None:
    """Fails on a quarantined node, so that Slurm requeues a job that has reached it before the drain."""
    held = holds.current()
    if quarantines := holds.quarantines(held):
        drain.agree(slurm.Member(node), held, check_mode=False)  # First, or Slurm drains it with its own reason.
        raise NodeError(holds.caption(quarantines[0]))


def enroot(_node: str, folder: str, scratch: str | None = None) -> None:
    """Makes the Enroot folders of the job's user."""
    uid = int(os.environ["SLURM_JOB_UID"])
    gid = int(os.environ["SLURM_JOB_GID"])
    slurm_enroot.prepare(uid, gid, Path(folder), Path(scratch) if scratch else None)


def gres(node: str, sockets: str, cores_per_socket: str, gpus: str) -> None:
    """Describes the node's GPUs before slurmd starts."""
    slurm_gres.OUTPUT.write_text(slurm_gres.describe(node, int(sockets), int(cores_per_socket), int(gpus)))


def reconfigure(node: str) -> None:
    """Puts new files into effect. The controller in charge hands them to the nodes, and one on standby restarts."""
    if not systemd.is_active("slurmctld"):
        return
    if slurm.controllers_up()[:1] == [node]:
        slurm.reconfigure()
    else:
        systemd.systemctl("restart", "slurmctld")


_HOOKS: dict[str, Callable[..., None]] = {hook.__name__: hook for hook in (health, prolog, enroot, gres, reconfigure)}

if __name__ == "__main__":
    try:
        _HOOKS[sys.argv[1]](*sys.argv[2:])
    except NodeError as error:
        sys.exit(str(error))

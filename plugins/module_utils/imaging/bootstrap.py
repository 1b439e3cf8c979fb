"""Makes a root file system with mmdebstrap."""

from __future__ import annotations

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from ..core import commands
from ..core.errors import NodeError

WORK = Path("/var/cache/railyard-build")
SECONDS = 4 * 3600  # DKMS builds the drivers.


class Distribution(TypedDict):
    """`sources` is its file for sources.list.d."""

    suite: str
    sources: str
    packages: list[str]


def _keyrings(sources: str) -> list[str]:
    keyrings = sorted(set(re.findall(r"^Signed-By: (\S+)", sources, re.MULTILINE)))
    for keyring in keyrings:
        if not Path(keyring).exists():
            raise NodeError(f"The services host lacks {keyring}, so it cannot check the packages. Fix: put it there.")
    return keyrings


@contextmanager
def work_folder() -> Iterator[Path]:
    """Every mount of a build is in a namespace of its own, so this folder never has one below it."""
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(mode=0o755, parents=True)
    try:
        yield WORK
    finally:
        shutil.rmtree(WORK, ignore_errors=True)


def bootstrap(distribution: Distribution, work: Path, options: Sequence[str] = ()) -> Path:
    """`options` are further ones for mmdebstrap. Returns the root."""
    if not commands.installed("mmdebstrap"):
        raise NodeError("The services host lacks the tools that build images. Fix: run the services playbook.")
    root = work / "root"
    sources = work / "distribution.sources"
    sources.write_text(distribution["sources"])
    # It ends with this process, which holds the lock on the folder that it works in.
    argv = ["setpriv", "--pdeathsig=KILL", "unshare", "--mount", "--pid", "--kill-child", "--mount-proc"]
    argv += ["mmdebstrap", "--mode=root", "--variant=apt"]
    argv += ["--dpkgopt=force-unsafe-io", f"--include={','.join(distribution['packages'])}"]
    for keyring in map(shlex.quote, _keyrings(distribution["sources"])):
        argv.append(f'--customize-hook=test -e "$1"{keyring} || install -D --mode=644 {keyring} "$1"{keyring}')
    commands.run([*argv, *options, distribution["suite"], str(root), str(sources)], SECONDS)
    for path in (*root.glob("etc/apt/sources.list.d/0000*"), *root.glob("etc/dpkg/dpkg.cfg.d/*mmdebstrap")):
        path.unlink()
    return root


def packages(root: Path) -> dict[str, str]:
    """Each installed package's version."""
    listing = commands.run(["chroot", str(root), "dpkg-query", "--show", "--showformat=${Package} ${Version}\\n"])
    return dict(line.partition(" ")[::2] for line in listing.splitlines())

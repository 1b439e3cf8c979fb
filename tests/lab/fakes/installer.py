"""Stands for the firmware and the installer, which a container cannot boot. It asks the services host as they would.

It unpacks no image: the new system is the lab's own, with the identity that the real installer gives.
"""

import json
import os
import shutil
import sys

from ..core import wiring
from ..core.common import IMAGE, LAB, ROOT, LabError, design, ip_of, run, write
from . import subiquity
from .hardware import FSTAB

_FETCH = """import io, sys, urllib.request, zipfile
body = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).read()
if sys.argv[1].endswith(".pyz"):
    sys.stdout.buffer.write(zipfile.ZipFile(io.BytesIO(body)).read("job.json"))"""
_GIVE = """import json, pathlib, sys
from plugins.module_utils.installer import identity
identity.give(pathlib.Path("root").resolve(), json.load(sys.stdin), sys.argv[1])"""
# The mounts end with the command.
_ON_THE_DISK = """
mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" root
mount --rbind /dev root/dev
shift
exec "$@"
"""
# No port has this address, so the files that are written for it leave the lab's own management port alone.
_BOOT_MAC = "02:00:00:00:ff:fe"


def _fetch(name, path):
    return run(*wiring.enter(name), sys.executable, "-c", _FETCH, f"http://{design().services_address}/{path}")


def give_own_key(name):
    write(LAB / name / "upper/etc/ssh/sshd_config.d/40-key.conf", "HostKey /etc/ssh/own_key\n")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", LAB / name / "upper/etc/ssh/own_key")


def _write_system(name, job):
    disk = LAB / name
    for folder in ("upper", "work"):
        shutil.rmtree(disk / folder)
        (disk / folder).mkdir()
    write(disk / "upper/etc/fstab", FSTAB)
    subiquity.leave_files(name)
    give_own_key(name)
    lower = ":".join(os.path.relpath(layer, disk) for layer in (LAB / "site", IMAGE / "server", IMAGE / "root"))
    give = ("env", f"PYTHONPATH={ROOT}", sys.executable, "-c", _GIVE, _BOOT_MAC)
    run("unshare", "--mount", "sh", "-ec", _ON_THE_DISK, "sh", lower, *give, cwd=disk, stdin=json.dumps(job))


def install(name):
    """False if the server is not to be installed. The new system has a host key of its own."""
    wiring.plug(name, {})
    wiring.give_management_address(name)
    try:
        job = json.loads(_fetch(name, f"armed/{ip_of(name, 'mgmt0')}/job.pyz"))
    except LabError:
        return False
    _fetch(name, "progress/booted")
    if (LAB / name / "upper/var/lib/railyard").exists() and not job["may_erase"]:
        _fetch(name, "progress/disk-holds-a-system")
        return True
    _fetch(name, "progress/erasing")
    _write_system(name, job)
    _fetch(name, "progress/done")
    return True

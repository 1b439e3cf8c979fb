"""What the lab needs from the machine that it runs on."""

import os
import platform
import shutil
import subprocess
import tempfile

from .common import LAB, LabError, run

TOOLS = {
    "mmdebstrap": "mmdebstrap",
    "systemd-nspawn": "systemd-container",
    "apt-ftparchive": "apt-utils",
    "gcc": "gcc",
    "zstd": "zstd",
    "bzip2": "bzip2",
    "gpg": "gnupg",
    "gpg-agent": "gnupg",
    "ip": "iproute2",
    "sysctl": "procps",
    "ssh": "openssh-client",
    "openssl": "openssl",
    "/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
}


def _refuse(why):
    raise LabError(f"This machine cannot run the lab: {why}. `make check` and `make render` work without it.")


def install(tools):
    """Installs the package of each program or file that is lacking."""
    missing = sorted({package for tool, package in tools.items() if not (shutil.which(tool) or os.path.isfile(tool))})
    if missing and not shutil.which("apt-get"):
        _refuse(f"it takes Debian or Ubuntu, to install {', '.join(missing)}")
    if missing:
        print(f"Installing {', '.join(missing)}", flush=True)
        subprocess.run(["apt-get", "update"], capture_output=True, check=False)  # One dead source need not stop us.
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends", *missing)


def prepare():
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        _refuse("it takes Linux on x86_64")
    if os.geteuid():
        _refuse("it takes root, for its namespaces. Try again with sudo")
    install(TOOLS)
    LAB.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=LAB.parent) as folder:
        probes = {
            "network namespaces with veth and bridges": "ip link add type veth; ip link add type bridge",
            "an overlay mount under .build": "mkdir l u w m; mount -t overlay o -o lowerdir=l,upperdir=u,workdir=w m",
            "writable cgroups of version 2": "mkdir c; mount -t cgroup2 none c; test -w c/cgroup.procs",
        }
        for what, probe in probes.items():
            try:
                run("unshare", "--net", "--mount", "sh", "-ec", probe, cwd=folder)
            except LabError:
                _refuse(f"it takes {what}, which are refused here (as in most containers)")

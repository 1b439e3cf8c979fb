"""Debian 13, a layer that makes it a switch, one that makes it a server, and the packages that roles may ask for."""

import hashlib
import os
import shutil
from pathlib import Path

from .common import IMAGE, run, write

MIRROR = os.environ.get("LAB_DEBIAN_MIRROR", "http://deb.debian.org/debian")
INSTALLED = (
    *("systemd", "systemd-sysv", "dbus", "udev", "kmod", "python3", "openssh-server", "sudo", "iproute2", "procps"),
    *("ca-certificates", "hostname"),
)
OFFERED = (
    *("chrony", "iputils-ping", "infiniband-diags", "opensm", "ibsim-utils", "dnsmasq-base"),
    *("frr-rpki-rtrlib", "pmacct", "fort-validator", "stayrtr"),
    *("slurmctld", "slurmd", "slurmdbd", "slurm-client", "libpam-slurm-adopt", "munge", "mariadb-server"),
    *("containerd", "runc", "containernetworking-plugins", "etcd-server", "etcd-client", "busybox-static"),
    *("iptables", "conntrack", "age"),
    *("openmpi-bin", "podman", "crun", "fio"),
    *("dnsmasq", "nginx", "mdadm", "e2fsprogs"),
    "ipxe",  # Release 0.1.0 installs it, in the scenario upgrade.
    *("prometheus", "promtool", "prometheus-alertmanager", "prometheus-node-exporter"),
    *("conserver-server", "conserver-client", "ipmitool", "openipmi", "logrotate", "openssh-client"),
    *("python3-jinja2", "python3-cryptography", "python3-packaging"),
    *("slapd", "libnss-sss", "libpam-sss", "sssd-dbus", "sssd-ldap", "sssd-tools"),
    *("apache2-bin", "libapache2-mod-auth-openidc"),
    *("lmod", "g++", "make", "libopenmpi-dev", "linux-perf", "jq", "bc"),
    *("restic", "restic-rest-server", "nfdump", "fastnetmon", "needrestart"),
)
ON_SWITCHES = ("frr", "frr-pythontools", "lldpd", "ethtool", "nftables", "rsyslog", "pciutils", "python3-yaml")
ON_SERVERS = ("systemd-resolved", "netplan.io", "cloud-init")  # What Ubuntu Server has and a minimal Debian lacks.
USER = "installer"
COMPILED_ONCE = "/usr/lib/python3/dist-packages/compiled_once"


def build():
    """The image is kept until its recipe changes."""
    compiled_once = Path(__file__).with_name("compiled_once.py").read_bytes()
    recipe, stamp = hashlib.sha256(Path(__file__).read_bytes() + compiled_once).hexdigest(), IMAGE / "recipe"
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print("Building the Debian 13 image", flush=True)
    shutil.rmtree(IMAGE, ignore_errors=True)
    IMAGE.mkdir(parents=True)
    root = IMAGE / "root"
    run(
        *("mmdebstrap", "--mode=root", "--variant=minbase", "--skip=cleanup/apt/lists", "--dpkgopt=force-unsafe-io"),
        *("--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/man/*"),
        *(f"--include={','.join(INSTALLED)}", "trixie", root, MIRROR),
    )
    (root / "debs/partial").mkdir(parents=True)
    apt = ("apt-get", "--yes", "--no-install-recommends", "-oDir::Cache::archives=/debs", "-oAcquire::Retries=3")
    # As for a system that has nothing yet, since `install` asks the mirror for all that a blank server would need.
    download = (*apt, "-oDir::State::status=/dev/null", "--download-only", "install")
    run("chroot", root, *download, *INSTALLED, *OFFERED, *ON_SWITCHES, *ON_SERVERS)
    run("chroot", root, "useradd", "--create-home", "--shell=/bin/bash", USER)
    _layer("switch", ON_SWITCHES, apt)
    _layer("server", ON_SERVERS, apt)
    _resolve_as_ubuntu_does(IMAGE / "server")
    (root / "debs").rename(IMAGE / "debs")
    for leftover in (*root.glob("var/lib/apt/lists/*_*"), *root.glob("var/cache/apt/*.bin")):
        leftover.unlink()
    write(root / "etc/hostname", "debian\n")
    write(root / "etc/hosts", "127.0.0.1 localhost debian\n")
    write(root / "etc/resolv.conf", "")
    write(root / "etc/machine-id", "")
    write(root / f"etc/sudoers.d/{USER}", f"Defaults !fqdn\n{USER} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
    write(root / f"{COMPILED_ONCE[1:]}.py", compiled_once)
    write(root / f"{COMPILED_ONCE[1:]}.pth", "import compiled_once\n")
    run("chroot", root, "python3", "-m", "py_compile", f"{COMPILED_ONCE}.py")
    # The clock is the machine's, so chronyd runs without touching it.
    write(
        root / "etc/systemd/system/chrony.service.d/container.conf",
        "[Unit]\nConditionCapability=\n[Service]\nExecStart=\nExecStart=!/usr/sbin/chronyd -x\n",
    )
    stamp.write_text(recipe)


def _layer(name, packages, apt):
    """Install packages into an overlay of the root."""
    for folder in (name, "work", "merged"):
        (IMAGE / folder).mkdir()
    script = f'mount -t overlay o -o lowerdir=root,upperdir={name},workdir=work merged; exec chroot merged "$@"'
    install = ("env", "DEBIAN_FRONTEND=noninteractive", *apt, "--no-download", "install", *packages)
    run("unshare", "--mount", "--net", "sh", "-ec", script, "sh", *install, cwd=IMAGE)
    for folder in ("work", "merged"):
        shutil.rmtree(IMAGE / folder)
    shutil.rmtree(IMAGE / name / "debs", ignore_errors=True)


def _resolve_as_ubuntu_does(layer):
    """resolv.conf names the stub of systemd-resolved, which asks DNS servers only."""
    (layer / "etc/resolv.conf").unlink(missing_ok=True)
    (layer / "etc/resolv.conf").symlink_to("../run/systemd/resolve/stub-resolv.conf")
    write(layer / "usr/lib/systemd/resolved.conf.d/00-ubuntu.conf", "[Resolve]\nLLMNR=no\nMulticastDNS=no\n")

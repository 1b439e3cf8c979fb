"""Debian 13 guests under QEMU, for what takes a kernel of its own: Soft-RoCE, NVMe drives, bonds and VRFs."""

import hashlib
import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import machine
from .common import ROOT, LabError, run, write
from .image import MIRROR

GUEST = ROOT / ".build/guest"
QEMU = "qemu-system-x86_64"
PACKAGES = ("linux-image-amd64", "kmod", "busybox", "python3", "iproute2", "perftest", "ibverbs-providers")
PACKAGES += ("fio", "nvme-cli", "mdadm", "e2fsprogs", "util-linux", "mount", "nfs-kernel-server", "netbase", "fdisk")
PACKAGES += ("systemd", "udev", "iputils-ping", "frr")
# rdma_rxe and ext4 ask for their checksums by name, so these are no dependencies of theirs.
MODULES = ("crc32_generic", "crc32c_generic", "virtio_pci", "virtio_net", "9pnet_virtio", "9p", "nvme", "ext4")
MODULES += ("rdma_rxe", "raid0", "nfsd", "nfsv3", "rpcrdma")
ON_DEMAND = ("bonding", "veth", "bridge", "vrf")  # The kernel loads these when it is asked for such a device.
UNUSED = ("boot", "var/cache", "usr/lib/udev/hwdb.d", "usr/share/doc", "usr/share/locale", "usr/share/man")
RDMA_DEVICE = "/sys/class/infiniband/rdma_rail0"
SCRATCH = "/scratch"
_ANSWER_SECONDS = 300
_INIT = f"""#!/bin/sh -e
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm
modprobe -a {" ".join(MODULES)}
mount -t 9p -o ro,trans=virtio checkout /checkout
ip link set lo up
ip link set eth0 mtu 9000 up
ip address add "$address/24" dev eth0
rdma link add {Path(RDMA_DEVICE).name} type rxe netdev eth0
until own=$(grep -l GUEST /sys/block/nvme*/device/serial); do sleep 0.1; done
own=/dev/$(echo "$own" | cut -d / -f 4)
mke2fs -q "$own"
mount -t ext4 "$own" {SCRATCH}
cd /checkout
exec python3 -B -m tests.lab.core.guest_agent
"""


def _recipe():
    return hashlib.sha256(Path(__file__).read_bytes()).hexdigest()


def _is_built():
    return (GUEST / "recipe").exists() and (GUEST / "recipe").read_text() == _recipe()


def build():
    """A kernel, and an initramfs that is the whole system. They are kept until this file changes."""
    machine.prepare()
    machine.install({QEMU: "qemu-system-x86"})
    if _is_built():
        return
    print("Building the Debian 13 guest", flush=True)
    shutil.rmtree(GUEST, ignore_errors=True)
    GUEST.mkdir()
    root = GUEST / "root"
    run("mmdebstrap", "--mode=root", "--variant=extract", f"--include={','.join(PACKAGES)}", "trixie", root, MIRROR)
    for folder in ("bin", "sbin", "lib", "lib64"):
        (root / folder).symlink_to(f"usr/{folder}")
    for folder in ("proc", "sys", "run", "checkout", SCRATCH.lstrip("/")):
        (root / folder).mkdir(exist_ok=True)
    for applet in set(run("chroot", root, "busybox", "--list").split()) - {path.name for path in root.glob("*bin/*")}:
        (root / "usr/bin" / applet).symlink_to("busybox")
    shutil.copy(next(root.glob("boot/vmlinuz-*")), GUEST / "kernel")
    _keep_needed_modules(root)
    for folder in UNUSED:
        shutil.rmtree(root / folder, ignore_errors=True)
    run("chroot", root, "python3", "-m", "compileall", "-q", "-j0", *_inside(root, "usr/lib/python3.*"))
    write(root / "init", _INIT, 0o755)
    with open(GUEST / "initramfs", "wb") as archive:
        pack = ("chroot", root, "sh", "-c", "find . | cpio -o -H newc")
        subprocess.run(pack, stdout=archive, stderr=subprocess.DEVNULL, check=True)
    shutil.rmtree(root)
    (GUEST / "recipe").write_text(_recipe())


def _inside(root, pattern):
    return [Path("/", path.relative_to(root)) for path in root.glob(pattern)]


def _keep_needed_modules(root):
    (folder,) = root.glob("usr/lib/modules/*")
    run("chroot", root, "depmod", folder.name)
    modprobe = ("modprobe", f"--set-version={folder.name}", "--show-depends", "--all")
    needed = run("chroot", root, *modprobe, *MODULES, *ON_DEMAND)
    for module in list(folder.rglob("*.ko*")):
        if f"/{module.name}" not in needed:
            module.unlink()


class Guest:
    """It takes one request at a time, over its second serial port."""

    def __init__(self, address, line, console):
        self.address, self._line, self._console = address, line, console

    def answer(self):
        try:
            return json.loads(self._line.readline())
        except (OSError, ValueError) as error:
            console = self._console.read_text(errors="replace")[-3000:]
            raise LabError(f"The guest {self.address} gave no answer ({error}). Its console:\n{console}") from None

    def send(self, function, *arguments):
        """Start a function of guest_agent."""
        self._line.write(json.dumps([function, *arguments]) + "\n")
        self._line.flush()

    def call(self, function, *arguments):
        self.send(function, *arguments)
        return self.answer()


@contextmanager
def _started(number, cable, folder, spares):
    address, console, drive = f"192.0.2.{number}", folder / f"{number}.log", folder / f"{number}.nvme"
    with open(drive, "wb") as blank:
        blank.truncate(64 << 20)
    more = []
    for serial, gigabytes in spares.items():
        with open(folder / f"{serial}.nvme", "wb") as blank:
            blank.truncate(gigabytes << 30)
        more += ["-drive", f"file={blank.name},id={serial},if=none,format=raw,cache=unsafe"]
        more += ["-device", f"nvme,drive={serial},serial={serial}"]
    hardware = (
        *("-m", "960", "-netdev", f"socket,id=cable,fd={cable.fileno()}"),
        *("-device", f"virtio-net-pci,netdev=cable,mac=52:54:00:00:00:{number:02x},romfile="),
        *("-drive", f"file={drive},id=drive,if=none,format=raw,cache=unsafe"),
        *("-device", f"nvme,drive=drive,serial=GUEST{number}", *more),
        *("-virtfs", f"local,path={ROOT},mount_tag=checkout,security_model=none,readonly=on"),
    )
    try:
        with booted(address, GUEST / "initramfs", hardware, console, cables=[cable]) as guest:
            yield guest
    finally:
        drive.unlink()


@contextmanager
def booted(address, initramfs, hardware, console, cables=()):
    """A guest whose system is `initramfs`. `hardware` is options of QEMU, and `cables` the sockets that they name."""
    ours, theirs = socket.socketpair()
    ours.settimeout(_ANSWER_SECONDS)
    argv = (
        *("setpriv", "--pdeathsig=KILL", QEMU, "-accel", "tcg,thread=single", "-nodefaults", "-display", "none"),
        *("-no-reboot", "-kernel", GUEST / "kernel", "-initrd", initramfs),
        # On a busy machine the kernel's check of its timer fails.
        *("-append", f"console=ttyS0 quiet panic=-1 no_timer_check mitigations=off address={address}"),
        *("-serial", "stdio", "-chardev", f"socket,id=agent,fd={theirs.fileno()}", "-serial", "chardev:agent"),
        *hardware,
    )
    with ours, ours.makefile("rw") as line:
        with ExitStack() as stack:
            log = stack.enter_context(open(console, "wb"))
            inherited = [stack.enter_context(end).fileno() for end in (theirs, *cables)]
            process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=inherited)
        try:
            yield Guest(address, line, console)
        finally:
            process.kill()
            process.wait()


@contextmanager
def _running(folder, *spares):
    if not (_is_built() and shutil.which(QEMU)):
        raise LabError("The guest is not built. `python -m tests.lab guest` builds it, as root.")
    with ExitStack() as stack:
        ends = [stack.enter_context(end) for end in socket.socketpair()]
        guests = [stack.enter_context(_started(n + 1, ends[n], folder, own)) for n, own in enumerate(spares)]
        for guest in guests:
            guest.answer()
        yield guests


def pair(folder):
    """Two guests that reach each other and nothing else. Their consoles are kept in `folder`."""
    return _running(folder, {}, {})


def with_drives(folder, **gibibytes):
    """One guest, with further blank drives by serial."""
    return _running(folder, gibibytes)

"""Chooses the disks that get the system, and lays them out with FAI's setup-storage."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..core import commands, files
from ..core.results import verdict
from . import block_devices, job
from .block_devices import BlockDevice
from .job import RefusalError, Server

WORK = Path("/tmp/storage")
_EFI = "c12a7328-f81f-11d2-ba4b-00a0c93ec93b"  # Types of partitions.
_BIOS_BOOT = "21686148-6449-6e6f-744e-656564454649"
_ARRAY_OF_EFI = "railyard-esp"
_SECONDS = 1800

_ONE_DISK = """\
disk_config disk1 disklabel:gpt bootable:1 fstabkey:uuid align-at:1M
primary /boot/efi 512M vfat umask=0077 createopts="-F 32"
primary / 1G- ext4 errors=remount-ro
"""
# The firmware sees two ordinary EFI partitions, since metadata 1.0 lies at the end. An update of GRUB reaches both.
_MIRROR = f"""\
disk_config disk1 disklabel:gpt fstabkey:uuid align-at:1M
primary - 512M - -
primary - 1G- - -
disk_config disk2 sameas:disk1
disk_config raid fstabkey:uuid
raid1 /boot/efi disk1.1,disk2.1 vfat umask=0077,nofail \
mdcreateopts="--metadata=1.0 --homehost=any --name={_ARRAY_OF_EFI} --assume-clean" createopts="-F 32"
raid1 / disk1.2,disk2.2 ext4 errors=remount-ro \
mdcreateopts="--metadata=1.2 --homehost=any --name=railyard-root --bitmap=internal --assume-clean"
"""
# setup-storage would assemble every array that it finds, such as the scratch, and then fail on its name.
_MDADM = '#!/bin/sh\n[ "$1" = --examine ] || exec /usr/sbin/mdadm "$@"\n'


class Contents(IntEnum):
    """In the order in which disks of one size are taken."""

    SYSTEM = 1
    BLANK = 2
    DATA = 3  # Or what cannot be read.


def _contents_of_part(path: Path) -> Contents:
    probed = commands.run_unchecked(["blkid", "--probe", "--output=udev", str(path)])
    if any(mark in probed.stdout for mark in (f"={_EFI}", f"={_BIOS_BOOT}", f":{_ARRAY_OF_EFI}")):
        return Contents.SYSTEM
    try:
        with open(path, "rb") as device:
            device.read(512)
    except OSError:
        return Contents.DATA
    is_used = any(key in probed.stdout for key in ("ID_FS_TYPE=", "ID_FS_AMBIVALENT=", "ID_PART_ENTRY_TYPE="))
    return Contents.DATA if is_used or probed.returncode > 2 else Contents.BLANK


def contents(disk: BlockDevice) -> Contents:
    found = set(map(_contents_of_part, (disk.path, *disk.partitions())))
    return Contents.SYSTEM if Contents.SYSTEM in found else max(found)


class Choice(NamedTuple):
    names: list[str]
    warnings: list[str]


def choose(server: Server, least_gb: int, *, may_erase: bool) -> Choice:
    """The smallest disk that fits the rule, and a second of its size if there is one without data."""
    fitting = sorted(
        (disk.bytes // 10**9, contents(disk), disk.name)
        for disk in block_devices.fixed()
        if least_gb <= disk.bytes // 10**9 <= server["boot_gb"] and fnmatchcase(disk.model, server["boot_model"])
    )
    if not fitting:
        raise RefusalError(job.NO_DISK)
    size, found, name = fitting[0]
    if found == Contents.DATA:
        raise RefusalError(job.HAS_DATA)
    if found == Contents.SYSTEM and not may_erase:
        raise RefusalError(job.HAS_SYSTEM)
    if len(fitting) == 1 or fitting[1][0] != size:
        return Choice([name], [])
    _, found, second = fitting[1]
    if found == Contents.DATA:
        serial = BlockDevice(second).serial
        return Choice([name], [f"The system is not mirrored, because the second boot disk, {serial}, holds data."])
    return Choice([name, second], [])


def _wipe(disk: BlockDevice) -> None:
    def faults() -> list[str]:
        """udev opens each partition that has changed, and the kernel cannot drop one that is open."""
        commands.run(["udevadm", "settle"])
        done = commands.run_unchecked(["blockdev", "--rereadpt", str(disk.path)])
        return [done.stderr] if done.returncode else []

    commands.run(["wipefs", "--all", "--force", *map(str, disk.partitions()), str(disk.path)])
    verdict(f"The kernel keeps the old partitions of {disk.name}", commands.wait_until_ok(faults, 60))


def lay_out(names: Sequence[str]) -> str:
    """Makes the partitions, the mirrors and the file systems. Returns their lines for /etc/fstab."""
    disks = list(map(BlockDevice, names))
    commands.run(["mdadm", "--stop", "--scan"])
    for disk in disks:
        _wipe(disk)
    WORK.mkdir(exist_ok=True)
    (WORK / "layout").write_text(_MIRROR if len(disks) > 1 else _ONE_DISK)
    files.write(WORK / "mdadm", _MDADM, mode=0o755)
    options = ["-X", "-y", "-L", str(WORK), "-D", " ".join(names), "-f", f"{WORK}/layout"]
    commands.run(["env", f"PATH={WORK}:/usr/sbin:/usr/bin", "setup-storage", *options], _SECONDS)
    if len(disks) > 1:  # It has marked them as parts of an array, which firmware does not boot from.
        for disk in disks:
            commands.run(["sfdisk", "--no-reread", "--no-tell-kernel", "--part-type", str(disk.path), "1", _EFI])
    commands.run(["udevadm", "settle"])
    return (WORK / "fstab").read_text()

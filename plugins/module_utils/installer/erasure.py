"""Erases a drive by the strongest method that it reports, and verifies that with marks that were written before."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..core.errors import NodeError
from . import block_devices, erase_methods
from .erase_methods import Method
from .job import ErasedDrive

CONTROLLERS = Path("/sys/class/nvme")
SAMPLES = 256  # On each block device.
_BLOCK = 4096
_EDGE_BYTES = 1 << 20


class Drive(NamedTuple):
    """An NVMe drive has a block device for each of its namespaces. `sizes` has their paths and bytes."""

    serial: str
    model: str
    sizes: dict[Path, int]
    methods: Callable[[], Iterator[Method]]


def drives() -> list[Drive]:
    """With the NVMe drives that show no block device, which may hold data all the same."""
    disks = block_devices.fixed()
    found = []
    for controller in sorted(CONTROLLERS.glob("nvme*")):
        sizes = {disk.path: disk.bytes for disk in disks if (controller / disk.name).exists()}
        serial, model = ((controller / name).read_text(errors="replace").strip() for name in ("serial", "model"))
        methods = partial(erase_methods.of_nvme, block_devices.DEV / controller.name, list(sizes))
        found.append(Drive(serial, model, sizes, methods))
    for disk in disks:
        if not disk.name.startswith("nvme"):
            methods = partial(erase_methods.of_sata_or_sas, disk.path)
            found.append(Drive(disk.serial, disk.model, {disk.path: disk.bytes}, methods))
    return found


def _places(size: int) -> list[int]:
    """The first and the last block, and one at random in each of many equal parts."""
    blocks = size // _BLOCK
    between = (int((part + random.random()) * blocks / SAMPLES) for part in range(SAMPLES - 2))
    return [block * _BLOCK for block in sorted({0, *between, blocks - 1})] if blocks else []


def _read(device: Path, places: Sequence[int]) -> dict[int, bytes]:
    """From the drive itself, and not from the kernel's cache."""
    with open(device, "rb", buffering=0) as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
        return {place: os.pread(file.fileno(), _BLOCK, place) for place in places}


def _write(device: Path, blocks: dict[int, bytes]) -> None:
    with open(device, "r+b", buffering=0) as file:
        for place, content in blocks.items():
            os.pwrite(file.fileno(), content, place)
        os.fsync(file.fileno())


def _mark(device: Path, size: int) -> dict[int, bytes]:
    """Returns what has to be gone afterwards. Of a drive that takes no writes, that is the data that it has there."""
    places = _places(size)
    with suppress(OSError):
        _write(device, {place: os.urandom(_BLOCK) for place in places})
    return {place: content for place, content in _read(device, places).items() if len(set(content)) > 1}


def _erase_and_verify(drive: Drive, result: ErasedDrive) -> None:
    method = next(drive.methods(), None)
    if not method:
        raise NodeError("it has space outside its attached namespaces, and no command that erases it")
    result["method"] = method.name
    result["level"] = method.level
    marks: dict[Path, dict[int, bytes]] = {}
    for device, size in drive.sizes.items():
        with suppress(OSError):  # A drive that cannot be read may still erase itself.
            marks[device] = _mark(device, size)
    method.run()
    if not marks or marks.keys() != drive.sizes.keys() or not all(marks.values()):
        raise NodeError("it reports that it is erased, but it could not be read before, so that was not verified")
    for device, before in marks.items():
        after = _read(device, list(before))
        left = sum(after[place] == content for place, content in before.items())
        if left:
            raise NodeError(f"{left} of {len(before)} samples of {device.name} are unchanged")
        result["samples"] += len(before)
        # After a cryptographic erase a drive reads as noise, which a later build would take for someone's data.
        _write(device, dict.fromkeys((0, max(drive.sizes[device] - _EDGE_BYTES, 0)), bytes(_EDGE_BYTES)))


def erase(drive: Drive) -> ErasedDrive:
    result = ErasedDrive(
        serial=drive.serial,
        model=drive.model,
        bytes=sum(drive.sizes.values()),
        method="",
        level="",
        samples=0,
        fault=None,
    )
    try:
        _erase_and_verify(drive, result)
    except (NodeError, OSError) as error:
        result["fault"] = " ".join(str(error).split())[:500]
    return result

"""A server's own disks, as the kernel lists them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

BLOCK = Path("/sys/block")
DEV = Path("/dev")
_SECTOR = 512


@dataclass(frozen=True)
class BlockDevice:
    name: str

    @property
    def path(self) -> Path:
        return DEV / self.name

    def attribute(self, name: str) -> str:
        """Empty if it has none."""
        path = BLOCK / self.name / name
        return path.read_text(errors="replace").strip() if path.exists() else ""

    @property
    def bytes(self) -> int:
        return int(self.attribute("size")) * _SECTOR

    @property
    def model(self) -> str:
        return self.attribute("device/model")

    @property
    def serial(self) -> str:
        """SATA and SAS drives have theirs in a page of vital product data, behind a header of four bytes."""
        page = BLOCK / self.name / "device/vpd_pg80"
        if page.exists():
            return page.read_bytes()[4:].decode("ascii", "replace").strip(" \0")
        return self.attribute("device/serial") or self.attribute("serial")

    @property
    def is_on_usb(self) -> bool:
        return bool(re.search(r"/usb\d", str((BLOCK / self.name).resolve())))

    def partitions(self) -> list[Path]:
        return [DEV / path.parent.name for path in sorted((BLOCK / self.name).glob("*/partition"))]


def fixed() -> list[BlockDevice]:
    """Without what is removable or on USB, as a BMC's virtual media are."""
    names = sorted(path.name for path in BLOCK.iterdir() if re.fullmatch(r"nvme\d+n\d+|[sv]d[a-z]+", path.name))
    disks = map(BlockDevice, names)
    return [disk for disk in disks if disk.attribute("removable") == "0" and not disk.is_on_usb]

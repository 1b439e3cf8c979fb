"""How NVIDIA's firmware tools name a card.

They take its PCI address, and then write to its configuration space, which the kernel forbids under Secure Boot. There
they need the signed module that `mst start` loads, and its device file.
"""

from __future__ import annotations

import re
import threading
from functools import cache

from ..core import commands, lockdown
from ..core.errors import NodeError

_ROW = re.compile(r"^\S+ +(/dev/mst/\S+_pciconf\S+) +((?:[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.\d)\b", re.MULTILINE)
_STARTING = threading.Lock()


def _in_full(address: str) -> str:
    return address if address.count(":") == 2 else f"0000:{address}"


def parse(status: str) -> dict[str, str]:
    """The device file of each PCI address, from `mst status -v`."""
    return {_in_full(address): path for path, address in _ROW.findall(status)}


@cache
def _device_files() -> dict[str, str]:
    commands.run(["mst", "start"])
    return parse(commands.run(["mst", "status", "-v"]))


def device(address: str) -> str:
    if not lockdown.is_on():
        return address
    with _STARTING:
        path = _device_files().get(_in_full(address))
    if not path:
        raise NodeError(
            f"With Secure Boot on, the card {address} can be reached only through mst, which does not list it. "
            "Fix: install kernel-mft-dkms, signed with an enrolled key, or switch Secure Boot off."
        )
    return path

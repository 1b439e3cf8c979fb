"""Makes sure that `install` and `erase` erase the server that the sheet names, and no other.

The sheet's serial vouches for the BMC. The MAC alone decides who is offered the installer, so the machine that asks
for it must also show the serial or the UUID that this BMC reports.
"""

from __future__ import annotations

import re
from contextlib import suppress
from uuid import UUID

from ..core.errors import NodeError
from .redfish_replies import Page

# What firmware reports when the maker has programmed nothing, without spaces and punctuation.
_PLACEHOLDER = re.compile(
    r"(.)\1*|0?123456789?0?(AB(CDEF)?)?|TOBEFILLED.*|DEFAULT(STRING)?|NOT(SPECIFIED|APPLICABLE|AVAILABLE)|UNKNOWN|NONE"
    r"|NULL|NA|(SYSTEM|CHASSIS)?SERIAL(NUMBER)?|"
)
_PLACEHOLDER_UUID = UUID("03000200-0400-0500-0006-000700080009")  # AMI's default.


def _is_placeholder(serial: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(re.sub(r"[\W_]", "", serial.upper())))


def require_serial(device: str, serial: str) -> None:
    """Logging in has compared the sheet's serial with the BMC's. That proves nothing without a real one."""
    if not serial:
        raise NodeError(
            f"sheet: has no serial for {device}, so Railyard cannot tell that this is the right server, and has "
            "erased nothing. Fix: add the serial on its label."
        )
    if _is_placeholder(serial):
        raise NodeError(
            f"sheet: the serial {serial} of {device} is a placeholder that many servers report, so Railyard has "
            "erased nothing. Fix: have the maker's tool program the label's serial, and put that in the sheet."
        )


def serials(system: Page) -> list[str]:
    """What the server may have as its serial in SMBIOS. A Dell has its SKU there."""
    found = [str(system.get("SerialNumber") or "").strip()]
    if "dell" in str(system.get("Manufacturer")).lower():
        found.append(str(system.get("SKU") or "").strip())
    return [serial for serial in found if not _is_placeholder(serial)]


def uuids(system: Page) -> list[str]:
    """Likewise its UUID, in both byte orders, since firmware differs in that."""
    with suppress(ValueError):
        uuid = UUID(str(system.get("UUID")))
        orders = (uuid, UUID(bytes_le=uuid.bytes))
        if _PLACEHOLDER_UUID not in orders and not _is_placeholder(uuid.hex):
            return list(map(str, orders))
    return []

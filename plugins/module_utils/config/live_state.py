"""Whether the kernel still holds what a file has put into it."""

from __future__ import annotations

from ..system import nftables, sysctl
from .managed_files import DesiredFile

_READERS = {"sysctl": sysctl.differences, "nftables": nftables.differences}


def differences(file: DesiredFile) -> list[str]:
    """For a file that is in place and as wanted."""
    return list(_READERS[file.live](file.path)) if file.live else []

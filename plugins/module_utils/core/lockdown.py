"""Under Secure Boot the kernel locks itself down: it loads only signed modules, and allows no raw access to PCI."""

from __future__ import annotations

from pathlib import Path

STATE = Path("/sys/kernel/security/lockdown")


def is_on() -> bool:
    try:
        return "[none]" not in STATE.read_text()
    except OSError:  # This kernel has no lockdown.
        return False

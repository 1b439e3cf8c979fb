"""Compares the kernel's settings with a file in sysctl.d."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SETTINGS = Path("/proc/sys")
_SWAP_SEPARATORS = str.maketrans("./", "/.")


def _wanted(text: str) -> dict[Path, str]:
    """The value for each setting that this kernel has. A name with a wildcard yields to an exact one."""
    by_wildcard: dict[Path, str] = {}
    exact: dict[Path, str] = {}
    for line in text.splitlines():
        name, is_setting, value = line.strip().removeprefix("-").partition("=")
        name = name.strip()
        if not is_setting or name.startswith(("#", ";")):
            continue
        if "/" not in name.partition(".")[0]:
            name = name.translate(_SWAP_SEPARATORS)
        matches = dict.fromkeys(SETTINGS.glob(name.lstrip("/")), value.strip())
        if "*" in name:
            by_wildcard |= matches
        else:
            exact |= matches
    return by_wildcard | exact


def _words(value: str) -> list[int | str]:
    """The kernel prints numbers in decimal, with tabs between them."""
    words: list[int | str] = []
    for word in value.split():
        try:
            words.append(int(word, 0))
        except ValueError:
            words.append(word)
    return words


def _live(setting: Path) -> str | None:
    """None if it can only be written, or only be read, as in a container."""
    with suppress(OSError):
        if os.access(setting, os.W_OK):
            return " ".join(setting.read_text().split())
    return None


def differences(path: Path) -> Iterator[str]:
    """Leaves out the settings that a later file of Railyard's overrides."""
    wanted = _wanted(path.read_text())
    for other in path.parent.glob("*-railyard*.conf"):
        if other.name > path.name:
            for setting in _wanted(other.read_text(errors="replace")):
                wanted.pop(setting, None)
    for setting, value in wanted.items():
        live = _live(setting)
        words = _words(value)
        if live is not None and _words(live)[: len(words)] != words:  # A file may give only the first of several.
            name = str(setting.relative_to(SETTINGS)).translate(_SWAP_SEPARATORS)
            yield f"{name} is {live}, not {value}"

"""Writes a bundle over an earlier one, and reads its manifest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..common import output
from ..common.output import MANIFEST
from ..rendering.role import RenderError

SIGNATURE = f"{MANIFEST}.sig"  # As ssh-keygen names it.
_MARKER = "inventory.json"
_ENTRY = re.compile(
    r"([0-9a-f]{64})  ((?:(?:configs|programs)(?:/(?!\.\.?(?:/|$))[^/]+)+)|[\w-]+\.(?:json|csv|html|txt))"
)


def write(root: Path, files: Mapping[str, bytes], *, check_mode: bool) -> output.Changes:
    return write_entries(root, output.entries(files), check_mode=check_mode)


def write_entries(root: Path, entries: Iterable[output.Entry], *, check_mode: bool) -> output.Changes:
    with output.opened(root, check_mode=check_mode) as folder:
        listed(root)  # Refuses a manifest that is not a bundle's.
        if not (root / SIGNATURE).exists():
            return folder.replace_set(entries, marker=_MARKER)
        trial = output.Folder(root, check_mode=True).replace_set(entries, marker=_MARKER)
        if trial.changed:
            raise RenderError(f"railyard_output: {root} holds a signed bundle. Fix: name another folder.")
        return trial


def listed(root: Path, fix: str = output.MOVE_AWAY) -> dict[str, str]:
    """The checksum of each path in a folder's manifest."""
    if not (root / MANIFEST).exists():
        return {}
    lines = (root / MANIFEST).read_text("utf-8", "replace").splitlines()
    entries = [_ENTRY.fullmatch(line) for line in lines]
    digests = {entry[2]: entry[1] for entry in entries if entry}
    if not all(entries) or _MARKER not in digests:
        raise RenderError(f"{root / MANIFEST} is not the manifest of a bundle. {fix}")
    return digests

"""Gathers the devices' files into views, from which the page's script can rebuild each of them.

Files share a view if they come from one template, with the same overrides, and have the same outline. Since the
overrides are part of that key, whatever differs within a view comes from the design.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

from ...design.model import Design
from ...rendering.role import Role, Template
from ..numbering import Numbering
from . import exceptions, outline, purposes
from .exceptions import ChangedFile
from .outline import Block
from .overrides import Overrides
from .positions import Line, Pattern, Positions


class DeviceFile(NamedTuple):
    """`path` is relative to the root of each of the devices."""

    devices: Sequence[str]
    path: str
    text: str
    digest: str
    role: Role
    template: Template


class BlockRecord(TypedDict):
    lines: Sequence[Pattern]
    repeats: bool
    changed: list[int]  # The lines that an exception has changed.


class Copy(NamedTuple):
    """One text at one path. Each field has numbers from the table of the same name."""

    devices: int
    path: int
    fills: list[int]


class ViewRecord(TypedDict):
    path: str
    role: str | None  # None for a program, which several roles may ship.
    access: str
    why: str
    on_change: str
    serves: dict[str, str]
    exceptions: list[str]
    blocks: list[BlockRecord]
    copies: list[Copy]


class ViewsRecord(TypedDict):
    views: list[ViewRecord]
    devices: list[tuple[int, ...]]  # Each number is a place in the design's list of devices.
    paths: list[str]
    fills: list[str]


def _is_program(file: DeviceFile) -> bool:
    return file.template.source.suffix == ".py"


class _Text(NamedTuple):
    """One text at one path, and the devices that have it so far."""

    view: ViewRecord
    path: int
    fills: list[int]
    devices: list[int]


class Builder:
    def __init__(
        self, design: Design, overrides: Overrides, changed: Iterable[ChangedFile], positions: Positions
    ) -> None:
        self._paths = Numbering[str]()
        self._fills = Numbering[str]()
        self._numbers = {device.name: number for number, device in enumerate(design.devices)}
        self._overrides = overrides
        self._changed = {(file.device, file.path): file for file in changed}
        self._positions = positions
        self._texts: dict[tuple[Path, str, str, str], _Text] = {}
        self._views: dict[tuple[Path, str, tuple[Block, ...]], ViewRecord] = {}
        self._uses: dict[Path, dict[str, tuple[Role, Template]]] = defaultdict(dict)  # By source, and by role.

    def add(self, file: DeviceFile) -> None:
        source = file.template.source
        overridden = self._overridden(file)
        key = (source, overridden, file.path, file.digest)
        text = self._texts.get(key)
        if not text:
            blocks, fills = outline.outlined(self._lines(file))
            view = self._views.get((source, overridden, blocks))
            if not view:
                view = self._views[source, overridden, blocks] = self._view(file, blocks)
            text = self._texts[key] = _Text(view, self._paths.of(file.path), list(map(self._fills.of, fills)), [])
            self._uses[source][file.role.name] = file.role, file.template
        text.devices.extend(map(self._numbers.__getitem__, file.devices))

    def record(self) -> ViewsRecord:
        """Call it once, after the last file."""
        devices = Numbering[tuple[int, ...]]()
        for text in self._texts.values():
            text.view["copies"].append(Copy(devices.of(tuple(text.devices)), text.path, text.fills))
        for (source, _, _), view in self._views.items():
            view["on_change"] = purposes.on_change(self._uses[source].values())
        found = sorted(
            self._views.values(),
            key=lambda view: (view["role"] is None, view["role"], view["path"], bool(view["exceptions"])),
        )
        return ViewsRecord(views=found, devices=devices.all, paths=self._paths.all, fills=self._fills.all)

    def _overridden(self, file: DeviceFile) -> str:
        """The settings and exceptions that have a part in the file."""
        settings = self._overrides.settings_of(file.devices[0], file.role)
        change = self._changed.get((file.devices[0], file.path))
        if not (settings or change) or _is_program(file):
            return ""
        read = {name: value for name, value in settings.items() if exceptions.reads(file.template, name)}
        if not read and not change:
            return ""
        return json.dumps([read, change.causes if change else {}], sort_keys=True)

    def _lines(self, file: DeviceFile) -> list[Line]:
        lines = file.text.splitlines(keepends=True)
        if _is_program(file):
            return [Line((line,), "") for line in lines]
        return list(map(self._positions.split, lines))

    def _view(self, file: DeviceFile, blocks: Sequence[Block]) -> ViewRecord:
        role, template = file.role, file.template
        purpose = purposes.of(role, template)
        change = self._changed.get((file.devices[0], file.path))
        diff = change.diff if change else ()
        added = {self._positions.split(f"{line[1:]}\n").pattern for line in diff if line[0] == "+"}
        return ViewRecord(
            path=template.path.replace(f"/{role.name}/", "/ROLE/", 1) if _is_program(file) else template.path,
            role=None if _is_program(file) else role.name,
            access=f"owner {template.owner}, mode {template.mode}",
            why=purpose.why,
            on_change="",
            serves=_served(purpose.serves, file.text),
            exceptions=list(change.causes) if change else [],
            blocks=[
                BlockRecord(
                    lines=block.lines,
                    repeats=block.repeats,
                    changed=[number for number, line in enumerate(block.lines) if line in added],
                )
                for block in blocks
            ],
            copies=[],
        )


def _served(serves: Mapping[str, str], text: str) -> dict[str, str]:
    """The requirements for which this text has a line."""
    lines = text.splitlines()
    return {name: pattern for name, pattern in serves.items() if any(map(re.compile(pattern).search, lines))}

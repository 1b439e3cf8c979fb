"""All that the page says about the configs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...design.model import Design
from ...rendering.options import Options
from ...rendering.role import Role
from . import exceptions, settings, values, views
from .overrides import Overrides
from .positions import Positions


class Configs(NamedTuple):
    views: views.ViewsRecord
    exceptions: list[exceptions.ExceptionSummary]
    versions: list[settings.Version]
    spec_settings: list[values.Change]
    settings: dict[values.Change, set[str]]
    files: int


class Summarizer:
    """Takes the devices' files one by one, and keeps only what the page needs of them."""

    def __init__(self, design: Design, resolved: Sequence[tuple[str, Role, Options]], overrides: Overrides) -> None:
        self._design = design
        self._resolved = resolved
        self._overrides = overrides
        self._positions = Positions(design)
        self._changed = exceptions.changed_files(overrides, resolved)
        self._views = views.Builder(design, overrides, self._changed, self._positions)
        self._wanted_states: dict[str, set[str]] = defaultdict(set)
        self._files = 0

    def add(self, file: views.DeviceFile) -> None:
        self._files += 1
        self._views.add(file)
        if file.template is file.role.wanted:
            self._wanted_states[file.text].update(file.devices)

    def configs(self) -> Configs:
        return Configs(
            views=self._views.record(),
            exceptions=exceptions.grouped(self._overrides, self._changed, self._positions),
            versions=settings.versions(self._resolved, self._wanted_states),
            spec_settings=settings.of_spec(self._design.spec),
            settings=dict(sorted(values.devices_by_change(self._overrides.settings).items())),
            files=self._files,
        )

"""The table of every version, and of every setting that is not the default."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import NamedTuple

import yaml

from ...rendering.options import Options
from ...rendering.role import Role
from ...spec.cluster import Spec
from . import values

_NAMES_A_VERSION = re.compile(r"_(versions?|images?|firmware|os|operator_url)$")


class Version(NamedTuple):
    name: str
    version: str
    devices: set[str]


def versions(resolved: Iterable[tuple[str, Role, Options]], wanted_states: Mapping[str, set[str]]) -> list[Version]:
    """Those of the roles' options, and then those that the roles pin. `wanted_states` has the devices of each text."""
    pinned = _of_wanted_states(wanted_states)
    return [*(_where_installed(version, pinned) for version in _of_options(resolved)), *pinned]


def _where_installed(option: Version, pinned: Iterable[Version]) -> Version:
    """A role has its options on every device, even if only some of them get the package."""
    holders = {device for pin in pinned if pin.version.startswith(option.version) for device in pin.devices}
    return option._replace(devices=option.devices & holders or option.devices)


def _of_options(resolved: Iterable[tuple[str, Role, Options]]) -> list[Version]:
    names: dict[str, list[str]] = {}
    devices = defaultdict(set)
    for device, role, options in resolved:
        if role.name not in names:
            names[role.name] = [name for name in role.options if _NAMES_A_VERSION.search(name)]
        for name in names[role.name]:
            for entry in _entries(name, options[name]):
                devices[entry].add(device)
    return [Version(name, version, own) for (name, version), own in sorted(devices.items())]


def _entries(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        yield from ((f"{name}[{key}]", values.shown(entry)) for key, entry in value.items())
    elif isinstance(value, list):
        yield from ((name, values.shown(entry)) for entry in value)
    elif value:
        yield name, values.shown(value)


def _of_wanted_states(holders: Mapping[str, set[str]]) -> list[Version]:
    devices: dict[tuple[str, str], set[str]] = defaultdict(set)
    for content, own in holders.items():
        for pin in _pins(content):
            devices[pin] |= own
    return [Version(name, version, own) for (name, version), own in sorted(devices.items())]


def _pins(content: str) -> Iterator[tuple[str, str]]:
    """Packages that are pinned at the same version come together."""
    state = yaml.load(content, yaml.CSafeLoader) or {}
    packages = defaultdict(list)
    for key in ("packages", "kernel"):
        for name, version in ((state.get(key) or {}).get("pinned") or {}).items():
            packages[str(version)].append(name)
    for version, names in packages.items():
        yield ", ".join(names), version
    if "image" in state:
        yield "the installer's image", state["image"]["url"]


def of_spec(spec: Spec) -> list[values.Change]:
    """The keys of the spec that do not have their default."""
    return [change for change in _of_section("", Spec(), spec) if change.name not in ("plugin", "name", "gpu_nodes")]


def _of_section(name: str, default: object, value: object) -> Iterator[values.Change]:
    if value == default:
        return
    if not is_dataclass(value) or isinstance(value, type):
        yield values.Change(name, _text(default), _text(value))
        return
    for key in fields(value):
        own_default = getattr(default or type(value)(), key.name)
        yield from _of_section(f"{name}.{key.name}".lstrip("."), own_default, getattr(value, key.name))


def _text(value: object) -> str:
    if is_dataclass(value):
        return ", ".join(f"{change.name}: {change.after}" for change in _of_section("", None, value))
    if isinstance(value, tuple):
        separator = "\n" if value and is_dataclass(value[0]) else ", "
        return separator.join(map(_text, value)) or "none"
    if isinstance(value, range):
        return f"{value[0]}-{value[-1]}"
    return values.shown(value) if value is None or isinstance(value, bool) else str(value)

"""Compares the partitions that the controller has with those in slurm.conf, and undoes what `scontrol` has changed."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...core import commands
from ...core.results import Outcome
from . import client as slurm

CONFIG = Path("/etc/slurm/slurm.conf")
_NO_LIMIT = "UNLIMITED"

Settings = Mapping[str, str]  # By their names in lower case.


def _flag(value: str) -> str:
    return "YES" if value.upper() in ("YES", "UP", "TRUE", "1") else "NO"


def _names(value: str) -> str:
    return ",".join(sorted(value.lower().split(",")))


def _nodes(value: str) -> frozenset[str]:
    return frozenset(slurm.expand(value) if value not in ("", "(null)") else ())


def _number(value: str) -> str:
    return _NO_LIMIT if value.upper() in (_NO_LIMIT, "INFINITE", "-1") else value


def _minutes(value: str) -> str:
    """Slurm takes M, M:S, H:M:S, D-H, D-H:M and D-H:M:S, and rounds up to a minute."""
    if not re.fullmatch(r"(\d+-)?\d+(:\d+){0,2}", value):
        return _number(value.upper())
    days, has_days, clock = value.rpartition("-")
    parts = [int(part) for part in clock.split(":")]
    units = (3600, 60, 1) if has_days or len(parts) == 3 else (60, 1)
    seconds = int(days or 0) * 86400 + sum(part * unit for part, unit in zip(parts, units, strict=False))
    return str(math.ceil(seconds / 60))


def _sharing(value: str) -> str:
    return value.upper().removesuffix(":4")  # YES and FORCE mean four jobs.


class _Setting(NamedTuple):
    default: str
    meaning: Callable[[str], object]


_COMPARED = {
    "Nodes": _Setting("", _nodes),
    "Default": _Setting("NO", _flag),
    "MaxTime": _Setting(_NO_LIMIT, _minutes),
    "DefaultTime": _Setting("NONE", _minutes),
    "MaxNodes": _Setting(_NO_LIMIT, _number),
    "AllowGroups": _Setting("ALL", _names),
    "AllowAccounts": _Setting("ALL", _names),
    "DenyAccounts": _Setting("", _names),
    "AllowQos": _Setting("ALL", _names),
    "DenyQos": _Setting("", _names),
    "QoS": _Setting("N/A", _names),
    "Hidden": _Setting("NO", _flag),
    "RootOnly": _Setting("NO", _flag),
    "ReqResv": _Setting("NO", _flag),
    "PriorityTier": _Setting("1", _number),
    "PriorityJobFactor": _Setting("1", _number),
    "OverSubscribe": _Setting("NO", _sharing),
}
# With one of these in slurm.conf, the controller shows those settings in a way that the file alone does not tell.
_OBSCURED_BY = {
    "priority": ("PriorityTier", "PriorityJobFactor"),
    "shared": ("OverSubscribe",),
    "exclusive": ("OverSubscribe",),
}


def parse(text: str) -> dict[str, Settings]:
    """The partitions in slurm.conf, or in the output of `scontrol --oneliner show partitions`."""
    found: dict[str, Settings] = {}
    defaults: dict[str, str] = {}
    for name, rest in re.findall(r"^PartitionName=(\S+)(.*)", text, re.MULTILINE):
        settings = {key.lower(): value.strip('"') for key, value in re.findall(r'(?<!\S)(\w+)=("[^"]*"|\S*)', rest)}
        if name.upper() == "DEFAULT":
            defaults |= settings
        else:
            found[name] = defaults | settings
    return found


def _as_the_controller_has_them(wanted: Mapping[str, Settings], live: Mapping[str, Settings]) -> dict[str, Settings]:
    """Only the last default partition is the default, and the controller spells out all nodes and abridged numbers."""
    defaults = [name for name, settings in wanted.items() if _flag(settings.get("default", "NO")) == "YES"]
    result: dict[str, Settings] = {}
    for name, settings in wanted.items():
        unknown = [key.lower() for cause, keys in _OBSCURED_BY.items() if cause in settings for key in keys]
        if settings.get("nodes", "").upper() == "ALL":
            unknown.append("nodes")
        if settings.get("maxnodes", "").upper().endswith(("K", "M")):
            unknown.append("maxnodes")
        taken_as_live = {key: value for key, value in live.get(name, {}).items() if key in unknown}
        result[name] = {**settings, **taken_as_live, "default": "YES" if name in defaults[-1:] else "NO"}
    return result


def _changed_settings(name: str, wanted: Settings, live: Settings) -> list[str]:
    lines = []
    for key, setting in _COMPARED.items():
        should_be = wanted.get(key.lower(), setting.default)
        has = live.get(key.lower(), setting.default)
        if has != should_be and setting.meaning(has) != setting.meaning(should_be):
            lines.append(f"{name} has {key}={has}, not {should_be or 'none'}")
    return lines


class Comparison(NamedTuple):
    differences: list[str]  # Those that a reconfigure undoes without harm.
    obstacles: list[str]  # Those that only a person may undo, and that a reconfigure would undo too.


def compare() -> Comparison:
    live = parse(commands.run(["scontrol", "--all", "--oneliner", "show", "partitions"]))
    wanted = _as_the_controller_has_them(parse(CONFIG.read_text()), live)
    differences = [f"{name} is missing" for name in wanted if name not in live]
    obstacles = []
    for name, settings in live.items():
        if name not in wanted:
            if commands.run(["squeue", "--all", "--noheader", f"--partition={name}"]).strip():
                obstacles.append(f"{name} is not in slurm.conf, and has jobs")
            else:
                differences.append(f"{name} is not in slurm.conf")
            continue
        differences += _changed_settings(name, wanted[name], settings)
        state = wanted[name].get("state", "UP").upper()
        if settings["state"] == "UP" and state != "UP":
            differences.append(f"{name} has State=UP, not {state}")
        elif settings["state"] != state:
            obstacles.append(f"{name} was set to State={settings['state']} by hand")
    return Comparison(differences, obstacles)


def converge(*, check_mode: bool) -> Outcome:
    if not (CONFIG.exists() and commands.installed("scontrol") and slurm.controllers_up()):
        return {"changed": False}  # The proof says why.
    differences, obstacles = compare()
    if obstacles:
        found = "; ".join([*obstacles, *differences])
        warning = f"The partitions stay as they are: {found}. Fix: run `scontrol reconfigure` when that may end."
        return {"changed": False, "warnings": [warning]}
    if differences and not check_mode:
        slurm.reconfigure()
    diff = [{"prepared": "\n".join([*differences, "then: reconfigure Slurm", ""])}] if differences else []
    return {"changed": bool(differences), "actions": ["reconfigure Slurm"] if differences else [], "diff": diff}

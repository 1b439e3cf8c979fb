"""A rendered role, as the `config` and `switch_config` modules receive it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NotRequired, TypedDict

from ..accounts import sudoers
from ..core.node_state import NodeState
from ..system.systemd import Effect
from . import run_lock
from .converge import Converged, Convergence, login
from .deployed_layout import Deployment
from .managed_files import DesiredFile

_SECRET = {"name": {"type": "str", "required": True}, "value": {"type": "str", "required": True, "no_log": True}}
ARGUMENTS = {
    "role": {"type": "str", "required": True},
    "files": {"type": "list", "elements": "dict", "default": []},
    "secrets": {"type": "list", "elements": "dict", "default": [], "options": _SECRET, "no_log": False},
    "effects": {"type": "list", "elements": "dict", "default": []},
    "services": {"type": "list", "elements": "str", "default": []},
    "needs_hardware": {"type": "bool", "default": False},
    "people": {"type": "dict", "default": {}},
    "other_sudoers": {"type": "list", "elements": "str"},
    "standing": {"type": "dict", "default": {}},
    **run_lock.ARGUMENT,
}


class RenderedFile(TypedDict):
    path: str
    content: str
    mode: str  # In octal.
    owner: str
    check: list[str]
    effects: list[str]
    live: NotRequired[str | None]
    placeholders: dict[str, str]  # By the name of each secret that may stand in the file.


class DeclaredEffect(TypedDict, total=False):
    """An effect as a role's meta/config.yml has it."""

    run: list[str]
    reload: str
    restart: str
    reboot: bool
    when_idle: bool


class NamedEffect(DeclaredEffect):
    name: str


class Secret(TypedDict):
    name: str
    value: str


class RenderedRole(TypedDict):
    role: str
    files: list[RenderedFile]
    effects: list[NamedEffect]
    services: list[str]
    needs_hardware: bool
    people: dict[str, list[str]]
    other_sudoers: list[str] | None  # The accepted files in sudoers.d. None if the role does not look there.


class RoleWithSecrets(RenderedRole):
    secrets: list[Secret]


class Params(RoleWithSecrets):
    """The parameters that `ARGUMENTS` declares."""

    standing: Deployment | None  # Empty where the inventory has no spec.


def _desired(file: RenderedFile, secrets: dict[str, str]) -> DesiredFile:
    values = {mark: secrets[name] for name, mark in file["placeholders"].items() if name in secrets}
    content = file["content"]
    if values:
        content = re.sub("|".join(map(re.escape, values)), lambda mark: values[mark[0]], content)
    return DesiredFile(
        path=Path(file["path"]),
        content=content.encode(),
        shown=file["content"],
        may_hold_secret=bool(file["placeholders"]),
        mode=int(file["mode"], 8),
        owner=file["owner"],
        check=file["check"],
        effects=file["effects"],
        live=file.get("live"),
    )


def files(params: RoleWithSecrets) -> list[DesiredFile]:
    secrets = {secret["name"]: secret["value"] for secret in params["secrets"]}
    return [_desired(file, secrets) for file in params["files"]]


def effects(params: RoleWithSecrets) -> list[Effect]:
    return [Effect(**effect) for effect in params["effects"]]


def foreign_sudoers(params: RoleWithSecrets) -> list[Path]:
    accepted = params["other_sudoers"]
    return [] if accepted is None else sudoers.foreign_files(accepted, login())


def converge(params: RoleWithSecrets, *, check_mode: bool, state: NodeState | None = None) -> Converged:
    """It leaves in `state` what it saves, or in check mode what it would save."""
    convergence = Convergence(state or NodeState.load(params["role"]), check_mode, params["people"])
    convergence.warnings += [
        f"{path} grants rights that are not in the spec. Fix: remove it, or list its name in base_other_sudoers."
        for path in foreign_sudoers(params)
    ]
    return convergence.run(files(params), effects(params), params["services"], needs_hardware=params["needs_hardware"])

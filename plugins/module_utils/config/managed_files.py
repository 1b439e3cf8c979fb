"""Compares, checks and replaces a role's files. Either every changed file passes its checker, or none is replaced."""

from __future__ import annotations

import os
import pwd
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ..accounts import access
from ..core import commands, node_state
from ..core.errors import NodeError
from ..core.files import replacing, stage
from ..core.node_state import Written
from ..hardware import card_references

_HIDDEN = "(not shown: it may hold a secret)\n"


@dataclass(frozen=True)
class DesiredFile:
    """`shown` has placeholders where `content` has secrets."""

    path: Path
    content: bytes
    shown: str = ""
    may_hold_secret: bool = False
    mode: int = 0o644
    owner: str = "root"
    check: Sequence[str] = ()
    effects: Sequence[str] = ()
    live: str | None = None  # How `live_state` reads what the effects have loaded.

    @property
    def checker(self) -> str:
        return next(word for word in self.check if word != "env" and "=" not in word)

    def record(self) -> Written:
        secret = self.content != self.shown.encode()
        return Written(effects=list(self.effects), sha256=None if secret else sha256(self.content).hexdigest())

    def ids(self) -> tuple[int, int] | None:
        try:
            account = pwd.getpwnam(self.owner)
        except KeyError:
            return None
        return account.pw_uid, account.pw_gid


@dataclass(frozen=True)
class Change:
    file: DesiredFile
    has_effects: bool
    diff: dict[str, str]


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _diff(path: Path, before: str, after: str) -> dict[str, str]:
    return {"before_header": str(path), "after_header": str(path), "before": before, "after": after}


def _visible(content: bytes | None, may_hold_secret: bool, record: Written | None) -> str:
    """Where a file can hold a secret, its old text is shown only if it is text of ours that held none."""
    if content is None:
        return ""
    known = record is not None and record["sha256"] == sha256(content).hexdigest()
    may_hold_secret = may_hold_secret or (record is not None and record["sha256"] is None)
    return content.decode(errors="replace") if known or not may_hold_secret else _HIDDEN


def _only_renames_cards(before: bytes, after: bytes) -> bool:
    """Whether the texts differ only in how they name the same cards, which calls for no restart."""
    old = before.decode(errors="surrogateescape")
    new = after.decode(errors="surrogateescape")
    return card_references.equivalent(old, new, card_references.same_on_this_node)


def compare(file: DesiredFile, record: Written | None) -> Change | None:
    found = _read(file.path)
    if found != file.content:
        has_effects = found is None or not _only_renames_cards(found, file.content)
        return Change(file, has_effects, _diff(file.path, _visible(found, file.may_hold_secret, record), file.shown))
    wrong = wrong_permissions(file)
    if not wrong:
        return None
    has, should_have = wrong
    return Change(file, False, _diff(file.path, f"{has}\n", f"{should_have}\n"))


def wrong_permissions(file: DesiredFile) -> tuple[str, str] | None:
    """The mode and owner that the file has, and those that it should have. None if they are the same."""
    status = file.path.lstat()
    if stat.S_IMODE(status.st_mode) == file.mode and (status.st_uid, status.st_gid) == file.ids():
        return None
    found = f"mode {stat.S_IMODE(status.st_mode):04o}, owner {status.st_uid}:{status.st_gid}"
    return found, f"mode {file.mode:04o}, owner {file.owner}"


def _original(path: Path) -> Path:
    return node_state.HOME / "originals" / path.relative_to("/")


def _has_original(path: Path) -> bool:
    return os.path.lexists(_original(path)) and not access.grants_access(path)


def removal_diff(path: Path, record: Written) -> dict[str, str]:
    after = "(the file that was here before Railyard)\n" if _has_original(path) else ""
    return _diff(path, _visible(_read(path), True, record), after)


def _beside(path: Path, purpose: str) -> Path:
    """A name on the path's file system that no program reads: hidden, and with a suffix of its own."""
    folder = next(folder for folder in path.parents if folder.is_dir())
    return folder / f".railyard-{sha256(bytes(path)).hexdigest()[:16]}.{purpose}"


@contextmanager
def staged(files: Sequence[DesiredFile], notes: list[str], *, check_mode: bool) -> Iterator[dict[Path, Path]]:
    """Writes and checks each file beside its place. Yields the staged file of each path."""
    copies = {file.path: _beside(file.path, "checked" if check_mode else "staged") for file in files}
    try:
        for file in files:
            if check_mode and not file.check:
                continue
            stage(copies[file.path], file.content)
            ids = file.ids()
            if ids:
                os.chown(copies[file.path], *ids)
            elif not check_mode:
                raise NodeError(f"{file.path} is to belong to {file.owner}, but there is no such account")
            copies[file.path].chmod(file.mode)
            if file.check and check_mode and not commands.installed(file.checker):
                notes.append(f"{file.path} was not checked, because {file.checker} is not installed yet.")
            elif file.check:
                _check(file, copies[file.path])
        yield copies
    finally:
        for copy in copies.values():
            copy.unlink(missing_ok=True)


def _check(file: DesiredFile, copy: Path) -> None:
    done = commands.run_unchecked([argument.replace("%s", str(copy)) for argument in file.check])
    if done.returncode:
        complaint = commands.output_tail(done).replace(str(copy), str(file.path))
        raise NodeError(f"{file.checker} rejects the new {file.path}, so no file was changed: {complaint}")


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as copy:
        shutil.copy2(source, copy, follow_symlinks=False)
        status = source.lstat()
        os.chown(copy, status.st_uid, status.st_gid, follow_symlinks=False)


def keep_original(path: Path) -> None:
    """Copies a file that a role is about to replace, to restore it when the role no longer has that file."""
    if os.path.lexists(path):
        node_state.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        _original(path).parent.mkdir(parents=True, exist_ok=True)
        _copy(path, _original(path))


def put_in_place(copy: Path, path: Path) -> None:
    missing = [folder for folder in path.parents if not folder.is_dir()]
    for folder in reversed(missing):
        folder.mkdir()
        folder.chmod(0o755)
    copy.replace(path)


def remove_or_restore(path: Path) -> None:
    if _has_original(path):
        _copy(_original(path), path)
    else:
        path.unlink(missing_ok=True)


def forget_original(path: Path) -> None:
    _original(path).unlink(missing_ok=True)

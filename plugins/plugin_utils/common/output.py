"""Writes a playbook's files into a folder on the controller, without ever destroying a user's work.

A list of checksums in the folder tells which files Railyard wrote and whether they are still as it left them. Only
those are replaced or removed. If any other file is in the way, nothing is written.

    output.write(folder, {"report.txt": text}, check_mode=check_mode)

To read a record and write it back with no other run in between:

    with output.opened(folder, check_mode=check_mode) as out:
        out.write({"record.json": amended(read(folder / "record.json"))})
"""

from __future__ import annotations

import fcntl
import hashlib
import io
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...module_utils.core.files import Content
from ...module_utils.core.tables import abridged
from .json_files import RecordError
from .staging import NewFolders, Staging

MANIFEST = "MANIFEST.sha256"  # The list of a bundle or a handover, which the customer gets too.
CHECKSUMS = ".railyard.sha256"  # The list of all other files.
OLD_COPIES = "before-0.2.0"
MOVE_AWAY = "Fix: move it away, or choose another railyard_output."
_LINE = re.compile(r"([0-9a-f]{64})  (.+)")
_WAIT_SECONDS = 300
_LISTED = 8

# Release 0.1.0 kept no checksums of reports. Given a file's name and content, this says whether it looks like one.
Recognizer = Callable[[str, bytes], bool]


class OutputError(RecordError):
    """A file is in the way, or the folder cannot be written."""


@dataclass(frozen=True)
class Changes:
    written: list[str]
    removed: list[str]
    kept: list[str]  # No longer part of the set, but edited since we wrote them.
    files: int = field(default=0, compare=False)  # Of a set, with those that were as wanted already.

    @property
    def changed(self) -> bool:
        return bool(self.written or self.removed)


class Entry(NamedTuple):
    """A file of a set."""

    name: str
    content: bytes
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> Entry:
        return cls(name, content, _digest(content))


def entries(files: Mapping[str, Content]) -> Iterator[Entry]:
    for name, content in files.items():
        if isinstance(content, Path):
            yield Entry.of(name, content.read_bytes())
        else:
            yield Entry.of(name, content.encode() if isinstance(content, str) else content)


def write(
    root: Path,
    files: Mapping[str, Content],
    *,
    check_mode: bool,
    private: bool = False,
    is_old_report: Recognizer | None = None,
) -> Changes:
    """Writes the files as the folder's only writer. See `Folder.write`."""
    with opened(root, check_mode=check_mode) as folder:
        return folder.write(files, private=private, is_old_report=is_old_report)


def check(root: Path, names: Iterable[str], *, is_old_report: Recognizer | None = None) -> None:
    """Raises what a later `write` of these names would, so that a long run can stop before it begins."""
    write(root, dict.fromkeys(names, b""), check_mode=True, is_old_report=is_old_report)


def is_edited(root: Path, name: str) -> bool:
    """Whether a file differs from what `write` put there. A file that is in no list is not known to."""
    ours = Folder(root, check_mode=True).checksums(CHECKSUMS).get(name)
    if not ours or not (root / name).is_file():
        return False
    return _digest(root / name) not in ours


@contextmanager
def opened(root: Path, *, check_mode: bool) -> Iterator[Folder]:
    """Waits until no other run has the folder open. Do not nest two of these for one folder."""
    try:
        if check_mode and not root.exists():
            yield Folder(root, check_mode)
            return
        root.mkdir(parents=True, exist_ok=True)
        with locked(root):
            yield Folder(root, check_mode)
    except OSError as error:
        raise OutputError(f"railyard_output: {error}. Fix: name a writable folder with room.") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock is the kernel's, on the folder itself, so it ends with its process and leaves no file behind."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise OutputError(f"Another run is still writing to {folder}. Fix: run again when it has ended.")
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@dataclass(frozen=True)
class Folder:
    """An output folder that `opened` has locked."""

    root: Path
    check_mode: bool

    def write(
        self, files: Mapping[str, Content], *, private: bool = False, is_old_report: Recognizer | None = None
    ) -> Changes:
        """Adds or replaces the files in their order, and leaves all others.

        Only their owner can read `private` files. Nothing can tell whether an old report was edited, so it is copied
        to `OLD_COPIES` before it is replaced.
        """
        ours = self.checksums(CHECKSUMS)
        digests = {name: _digest(content) for name, content in files.items()}
        found = self._found(files)
        copies = self._old_copies(digests, found, ours, is_old_report) if is_old_report else {}
        for name in copies:
            ours[name].add(found[name])
        written = self._replaceable(digests, found, ours)
        if not self.check_mode:
            steps: dict[str, Content] = {f"{OLD_COPIES}/{name}": content for name, content in copies.items()}
            steps |= {name: files[name] for name in written}
            # What a killed run wrote, and this one does not, is still ours.
            others = self._found(_entries_by_name(self._journal(CHECKSUMS)))
            listed = dict(_entries(self.root / CHECKSUMS))
            listed |= {name: digest for name, digest in others.items() if digest in ours[name]}
            with Staging(self.root, private=private) as staging:
                for name, content in steps.items():
                    staging.add(name, content, sync=True)
                self._commit(CHECKSUMS, listed | digests, staging, written, [])
        return Changes(written, [], [])

    def replace_set(self, files: Iterable[Entry], *, marker: str) -> Changes:
        """Replaces the whole set that `MANIFEST` lists. Every set of this kind has a file named `marker`.

        A set may be too large to hold, so each file is staged as it comes. It can be made again, so none waits for
        the disk.
        """
        if os.path.lexists(self.root / MANIFEST) and marker not in _entries_by_name(self.root / MANIFEST):
            raise OutputError(f"{self.root / MANIFEST} lists the files of something else. {MOVE_AWAY}")
        ours = self.checksums(MANIFEST)
        digests = {}
        found = {}
        finder = _Finder(self.root)
        with nullcontext() if self.check_mode else Staging(self.root) as staging:
            for name, content, digest in files:
                digests[name] = digest
                present = finder.digest_of(name)
                if present is not None:
                    found[name] = present
                if staging and present != digest:
                    staging.add(name, content, sync=False)
            written = self._replaceable(digests, found, ours)
            stale = self._found(sorted(ours.keys() - digests.keys()))
            removed = [name for name, digest in stale.items() if digest in ours[name]]
            kept = [name for name in stale if stale[name] not in ours[name]]
            listed = finder.digest_of(MANIFEST)
            is_listed = listed is not None and listed == _digest(listing(digests.items()))
            if staging:
                self._commit(MANIFEST, digests, staging, written, removed)
        return Changes(written if is_listed else [*written, MANIFEST], removed, kept, len(digests))

    def _journal(self, list_name: str) -> Path:
        """Names what a write is about to put in place, so that the files of a killed run still count as ours."""
        return self.root / f".{list_name.lstrip('.')}.pending"

    def checksums(self, list_name: str) -> dict[str, set[str]]:
        """Each name that we wrote, with every checksum that it may have."""
        ours = _entries_by_name(self.root / list_name)
        for name, digest in _entries(self._journal(list_name)):
            ours[name].add(digest)
        return ours

    def _found(self, names: Iterable[str]) -> dict[str, str]:
        """The checksum of each name that exists."""
        finder = _Finder(self.root)
        digests = ((name, finder.digest_of(name)) for name in names)
        return {name: digest for name, digest in digests if digest is not None}

    def _old_copies(
        self, digests: Mapping[str, str], found: Mapping[str, str], ours: Mapping[str, set[str]], is_old: Recognizer
    ) -> dict[str, bytes]:
        copies = {}
        for name, digest in found.items():
            if not digest or digest == digests[name] or name in ours:
                continue
            content = (self.root / name).read_bytes()
            earlier_copy = self._found([f"{OLD_COPIES}/{name}"]).get(f"{OLD_COPIES}/{name}", digest)
            if earlier_copy == digest and is_old(name, content):
                copies[name] = content
        return copies

    def _replaceable(
        self, digests: Mapping[str, str], found: Mapping[str, str], ours: Mapping[str, set[str]]
    ) -> list[str]:
        """The names that have to be written. Raises `OutputError` if that would destroy anything."""
        different = [name for name, digest in digests.items() if found.get(name) != digest]
        obstacles = []
        for name in different:
            if name in found and name not in ours:
                obstacles.append(f"{self.root / name} is in the way, and is not from an earlier run of this playbook")
            elif name in found and found[name] not in ours[name]:
                obstacles.append(f"{self.root / name} was edited after Railyard wrote it")
        if obstacles:
            raise OutputError(f"Nothing was written, because {'; '.join(abridged(obstacles, _LISTED))}. {MOVE_AWAY}")
        return different

    def _commit(
        self, list_name: str, digests: Mapping[str, str], staging: Staging, written: list[str], removed: list[str]
    ) -> None:
        journal = self._journal(list_name)
        text = listing(digests.items())
        if written or removed or self._found([list_name]).get(list_name) != _digest(text):
            new_list = staging.aside("list", text)
            del text  # That of a large bundle has 40 MB.
            pending = chain(_entries(journal), ((name, digests[name]) for name in written))
            os.replace(staging.aside("journal", listing(pending)), journal)
            staging.move_into_place()
            self._remove(removed)
            os.replace(new_list, self.root / list_name)
        if journal.exists():
            journal.unlink()

    def _remove(self, names: list[str]) -> None:
        for name in names:
            (self.root / name).unlink()
        for folder in reversed(_folders(names)):
            with suppress(OSError):  # It still holds something.
                (self.root / folder).rmdir()


class _Finder:
    """Reads what a folder has under a name. It refuses a name that could lead a write or a removal out of it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._new_folders = NewFolders(root)
        self._plain_folders = {""}

    def _refuse_links_above(self, name: str) -> None:
        folder = name.rpartition("/")[0]
        if folder in self._plain_folders:
            return
        self._refuse_links_above(folder)
        path = f"{self._root}/{folder}"
        if os.path.islink(path) or not os.path.isdir(path):
            raise OutputError(f"{path} is in the way, as it is not a plain folder. {MOVE_AWAY}")
        self._plain_folders.add(folder)

    def digest_of(self, name: str) -> str | None:
        """None if there is nothing, and "" for what is no plain file."""
        if not _stays_inside(name):
            raise OutputError(f"{name!r} cannot be the name of a file in {self._root}. Fix: use a plain name.")
        new_folder = self._new_folders.outermost(name)
        self._refuse_links_above(new_folder or name)
        path = f"{self._root}/{name}"
        if new_folder or not os.path.lexists(path):
            return None
        return _digest_of_file(path) if os.path.isfile(path) and not os.path.islink(path) else ""


def _digest(content: Content) -> str:
    if isinstance(content, Path):
        return _digest_of_file(str(content))
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _digest_of_file(path: str) -> str:
    with open(path, "rb") as file:
        digest = hashlib.sha256()
        while block := file.read(1 << 16):
            digest.update(block)
        return digest.hexdigest()


def _stays_inside(name: str) -> bool:
    return name.isprintable() and {"", ".", ".."}.isdisjoint(name.split("/"))


def _entries(path: Path) -> list[tuple[str, str]]:
    """Each name and checksum in a list. A line that cannot be read makes no file ours."""
    if not path.is_file():
        return []
    lines = map(_LINE.fullmatch, path.read_text("utf-8", "replace").splitlines())
    return [(line[2], line[1]) for line in lines if line and _stays_inside(line[2])]


def _entries_by_name(path: Path) -> dict[str, set[str]]:
    digests = defaultdict(set)
    for name, digest in _entries(path):
        digests[name].add(digest)
    return digests


def listing(entries: Iterable[tuple[str, str]]) -> bytes:
    """A list of checksums, as sha256sum writes it."""
    lines = io.BytesIO()
    lines.writelines(f"{digest}  {name}\n".encode() for name, digest in sorted(entries))
    return lines.getvalue()


def _folders(names: Iterable[str]) -> list[str]:
    """Every folder above these names, parents first."""
    folders: set[str] = set()
    for name in names:
        folder = name.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return sorted(folders)

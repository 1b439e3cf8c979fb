"""Holds files in a hidden folder until all are written, so that a full disk changes nothing."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import TracebackType

from ...module_utils.core.files import PRIVATE, Content, mode_of, stage

FOLDER = ".railyard-staging"
_RECENT_FOLDERS = 1024


class NewFolders:
    """Tells which folders a root lacks. It asks the disk once for each, and not at all for those below one."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._exists: dict[str, bool] = {}

    def outermost(self, name: str) -> str | None:
        """The outermost folder above this name that does not exist."""
        end = name.find("/")
        while end != -1:
            folder = name[:end]
            if folder not in self._exists:
                self._exists[folder] = os.path.lexists(f"{self._root}/{folder}")
            if not self._exists[folder]:
                return folder
            end = name.find("/", end + 1)
        return None


class Staging:
    """A context that removes whatever it has not moved into place. It touches the disk only once it gets a file."""

    def __init__(self, root: Path, *, private: bool = False) -> None:
        self._root = root
        self._private = private
        self._folder = root / FOLDER
        self._tree = f"{self._folder}/files"
        self._is_used = False
        self._make = lru_cache(_RECENT_FOLDERS)(self._make_folder)
        self._new_folders = NewFolders(root)
        self._moves: dict[str, None] = {}  # A folder that is new moves as a whole.

    def __enter__(self) -> Staging:
        shutil.rmtree(self._folder, ignore_errors=True)  # A killed run may have left it.
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if self._is_used:
            shutil.rmtree(self._folder)

    def _make_folder(self, folder: str) -> None:
        if folder:
            self._make(folder.rpartition("/")[0])
        elif not self._is_used:
            self._folder.mkdir(mode=0o700)
            self._is_used = True
            if self._private:
                (self._folder / ".gitignore").write_text("*\n")
        with suppress(FileExistsError):
            os.mkdir(f"{self._tree}/{folder}")

    def add(self, name: str, content: Content, *, sync: bool) -> None:
        self._make(name.rpartition("/")[0])
        new_folder = self._new_folders.outermost(name)
        self._moves[new_folder or name] = None
        if new_folder and isinstance(content, bytes) and not (sync or self._private):  # Nearly all of a bundle.
            _write_new(f"{self._tree}/{name}", content)
        else:
            mode = PRIVATE if self._private else mode_of(self._root / name)
            stage(Path(self._tree, name), content, mode=mode, sync=sync)

    def aside(self, name: str, content: Content) -> Path:
        """Stages a file that the caller moves itself."""
        self._make("")
        stage(self._folder / name, content, mode=None)
        return self._folder / name

    def move_into_place(self) -> None:
        for name in self._moves:
            os.replace(f"{self._tree}/{name}", f"{self._root}/{name}")


def _write_new(path: str, content: bytes) -> None:
    """With half the system calls of `open`."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)

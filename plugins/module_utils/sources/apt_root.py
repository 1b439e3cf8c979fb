"""The real apt, on lists and settings in a folder of its own, so that the machine's stay as they are."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..core import commands

_SYSTEM = Path("/etc/apt")
_SYSTEM_LISTS = Path("/var/lib/apt/lists")
_DPKG_STATUS = Path("/var/lib/dpkg/status")
_FOLDERS = ("etc/apt.conf.d", "etc/keyrings", "etc/preferences.d", "etc/sources.list.d", "lists/partial", "cache")
_SECONDS = 900


class AptRoot:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = ("env", f"--chdir={folder}", f"APT_CONFIG={folder}/apt.conf")

    def write(self, path: str, content: bytes) -> Path:
        """A file that stands for this one under /etc/apt. apt reads keys as a user of its own."""
        target = self.folder / "etc" / path
        target.write_bytes(content)
        target.chmod(0o644)
        return target

    def get(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return commands.run_unchecked([*self.env, "apt-get", "--yes", "--quiet", *arguments], _SECONDS)

    def files_of(self, package: str) -> set[str] | None:
        """The paths in a package, or None if it cannot be fetched. Resolving it tells why."""
        if self.get("download", "--allow-unauthenticated", package).returncode:
            return None
        (deb,) = self.folder.glob("*.deb")
        listing = commands.run(["dpkg-deb", "--contents", str(deb)])
        deb.unlink()
        return set(re.findall(r" \.(/\S*)", listing))

    def take_preferences(self, package: str) -> None:
        """Follows the pins that this package would install."""
        if self.get("download", "--allow-unauthenticated", package).returncode:
            return  # Resolving it tells why.
        for deb in self.folder.glob("*.deb"):
            commands.run(["dpkg-deb", "--extract", str(deb), str(self.folder / "unpacked")])
            deb.unlink()
        for path in self.folder.glob("unpacked/etc/apt/preferences.d/*"):
            self.write(f"preferences.d/{path.name}", path.read_bytes())


def _settings(folder: Path, architecture: str, status: Path) -> Mapping[str, object]:
    return {
        "Dir::Etc::parts": folder / "etc/apt.conf.d",  # The machine's own has hooks, which write elsewhere.
        "Dir::Etc::main": folder / "etc/apt.conf",
        "Dir::Etc::sourcelist": folder / "etc/sources.list",
        "Dir::Etc::sourceparts": folder / "etc/sources.list.d",
        "Dir::Etc::preferences": folder / "etc/preferences",
        "Dir::Etc::preferencesparts": folder / "etc/preferences.d",
        "Dir::State::lists": folder / "lists",
        "Dir::State::status": status,
        "Dir::Cache": folder / "cache",
        "Dir::Log": folder / "cache",
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Get::List-Cleanup": "false",
        "Acquire::Languages": "none",
        "Acquire::Retries": 1,
        "Debug::NoLocking": "true",
    }


def _machine_settings() -> Sequence[str]:
    """How this machine fetches and what it accepts: its proxies, its certificates, and the age of a frozen mirror."""
    dump = commands.run(["apt-config", "dump", "--no-empty"])
    return re.findall(r"^(?:Acquire::(?!IndexTargets|Languages)|APT::Key::).*", dump, re.MULTILINE | re.IGNORECASE)


def _copy_system(folder: Path) -> None:
    """Copies the machine's sources and pins, and its lists so that apt fetches only what has changed."""
    for pattern in ("sources.list", "preferences", "sources.list.d/*", "preferences.d/*"):
        for path in filter(Path.is_file, _SYSTEM.glob(pattern)):
            shutil.copy(path, folder / "etc" / path.relative_to(_SYSTEM))
    for path in filter(Path.is_file, _SYSTEM_LISTS.glob("*_*")):
        shutil.copy2(path, folder / "lists")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="railyard-apt-", dir="/var/tmp") as name:
        yield Path(name)


def set_up(folder: Path, architecture: str, *, blank: bool) -> AptRoot:
    """Like this machine, or with `blank` like one that has no package and no source.

    Of an earlier use of the folder only the lists stay, so that they are fetched once.
    """
    for path in ("etc", "unpacked"):
        shutil.rmtree(folder / path, ignore_errors=True)
    for path in _FOLDERS:
        (folder / path).mkdir(parents=True, exist_ok=True)
    for path in (".", "etc", "lists", *_FOLDERS):
        (folder / path).chmod(0o755)
    if not blank:
        _copy_system(folder)
    status = Path("/dev/null") if blank else _DPKG_STATUS
    own = [f'{setting} "{value}";' for setting, value in _settings(folder, architecture, status).items()]
    (folder / "apt.conf").touch(0o600)  # A proxy's address may hold a login.
    (folder / "apt.conf").write_text("\n".join([*_machine_settings(), *own, ""]))
    return AptRoot(folder)

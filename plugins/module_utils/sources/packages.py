"""Whether apt can install the wanted packages together, and whether their files are where the lists say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from ..core import commands, web
from ..packages import apt
from .apt_root import AptRoot
from .request import Report

_PLAN = ("install", "--print-uris", "--no-install-recommends", "--allow-downgrades", "--allow-change-held-packages")
_MAX_LISTED = 8


@dataclass(frozen=True)
class Due:
    """What is still to be installed."""

    first: list[str]
    unpinned: list[str]
    pinned: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.first or self.unpinned or self.pinned)


def due(sets: Sequence[apt.PackageSet], have: Mapping[str, apt.Installed]) -> Due:
    return Due(
        first=sorted({name for wanted in sets for name in wanted.first} - have.keys()),
        unpinned=sorted({name for wanted in sets for name in wanted.unpinned()} - have.keys()),
        pinned={name: pin for wanted in sets for name, pin in wanted.unmet_pins(have).items()},
    )


def _lacking_versions(pins: Mapping[str, str], lacking: Mapping[str, list[str]]) -> Iterable[str]:
    """One line for the packages that share a pin and have the same versions."""
    groups: dict[tuple[str, str], list[str]] = {}
    for name, versions in lacking.items():
        if versions:
            more = f" and {len(versions) - _MAX_LISTED} older" if len(versions) > _MAX_LISTED else ""
            groups.setdefault((pins[name], ", ".join(versions[:_MAX_LISTED]) + more), []).append(name)
    for (pin, offered), names in groups.items():
        yield (
            f"The repositories lack version {pin} of {', '.join(names)}. They have {offered}. "
            "Fix: pin one of those, or sync the mirror."
        )


@cache
def _status(url: str) -> int:
    """A file's HTTP status. It is cached, since several kinds of machine need the same file."""
    return web.request(url, "HEAD").status


def _absent_files(urls: Sequence[str]) -> list[str]:
    """Those of which the server says "not here". Other errors do not count, since apt may have a login or a proxy."""
    silent: set[str] = set()

    def is_absent(url: str) -> bool:
        host = urlsplit(url).netloc
        if host in silent or "@" in host:
            return False
        try:
            return _status(url) in web.ABSENT
        except web.NoAnswerError:
            silent.add(host)
            return False

    return [url for url, absent in zip(urls, commands.in_parallel(is_absent, urls), strict=True) if absent]


def _is_provided(root: AptRoot, name: str) -> bool:
    """Whether apt installs a name that is no package's own, which it does if exactly one package provides it."""
    return root.get(*_PLAN, "--allow-unauthenticated", name).returncode == 0


def _unmet(output: str) -> str:
    """apt's list of unmet dependencies, on one line."""
    listed = re.search(r"unmet dependencies:\n((?: .*\n)+)", output)
    lines = listed[1].splitlines() if listed else re.findall(r"^E: (.*)", output, re.MULTILINE)
    return "; ".join(" ".join(line.split()) for line in lines)


def check(root: AptRoot, wanted: Due, have: Mapping[str, apt.Installed], report: Report) -> None:
    """What is lacking is reported and left out, so that the dependencies of the rest are still resolved."""
    for package in wanted.first:
        root.take_preferences(package)
    offered = apt.offered([*wanted.first, *wanted.unpinned], root.env)
    chosen, lacking = apt.choose(wanted.pinned, root.env)
    names = [name for name, versions in offered.items() if versions or _is_provided(root, name)]
    unknown = (offered.keys() - names) | {name for name, versions in lacking.items() if not versions}
    if unknown:
        report.problems.append(
            f"No repository that answers has {', '.join(sorted(unknown))}. Fix: name one that does, or sync the mirror."
        )
    report.problems += _lacking_versions(wanted.pinned, lacking)

    exact = apt.companions({name: wanted.pinned[name] for name in chosen}, have, root.env) | chosen
    names = [name for name in names if name not in exact]
    done = root.get(*_PLAN, "--allow-unauthenticated", *names, *(f"{name}={exact[name]}" for name in exact))
    if done.returncode:
        report.problems.append(
            f"These packages cannot be installed together: {_unmet(done.stdout + done.stderr)}. "
            "Fix: pin versions that suit each other, or add the repository that has what they need."
        )
        return
    urls = re.findall(r"^'(\S+)' ", done.stdout, re.MULTILINE)
    report.packages = len(urls)
    report.problems += [
        f"{url} is in its repository's list, but the file is not there. Fix: sync the mirror, or pin another version."
        for url in _absent_files([url for url in urls if url.startswith("http")])
    ]


def check_files(root: AptRoot, wanted: Mapping[str, Sequence[str]], report: Report) -> None:
    for package, paths in wanted.items():
        held = root.files_of(package)
        report.problems += [
            f"The package {package} has no {path}, which the installer boots from. Fix: use a release of Railyard "
            "that knows where it is now."
            for path in paths
            if held is not None and path not in held
        ]

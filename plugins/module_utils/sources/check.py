"""Checks a whole request, and goes on after each problem."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from ..core import commands, web
from ..core.errors import NodeError
from ..packages import apt, signing_keys
from . import apt_root, charts, packages, registry, repositories
from .request import File, Image, Report, Request, UncheckedError


def _file(file: File) -> None:
    """Checks a file and its checksum. Of one as large as an installer's image, it only checks that it is there."""
    head = web.request(file.url, "HEAD")
    if head.ok and (not file.sha256 or int(head.headers.get("Content-Length", 0)) > web.MAX_BYTES):
        return
    web.fetch(file.url, file.sha256)


def _image_for_containerd(image: Image, architecture: str) -> None:
    """Checks an image leniently: containerd may have a proxy of its own, and asks the origin if a mirror lacks it."""
    try:
        registry.check(image, architecture)
    except web.NoAnswerError as error:
        raise UncheckedError(f"{image.reference}, since {error}.") from error
    except NodeError as error:
        if not image.mirror:
            raise
        try:
            registry.check(replace(image, mirror=None), architecture)
        except NodeError as origin_error:
            raise error from origin_error


def _artifacts(
    request: Request, check_image: Callable[[Image, str], None], read_yaml: charts.ReadYaml | None, report: Report
) -> None:
    def attempt(check: Callable[[], None]) -> NodeError | UncheckedError | None:
        try:
            check()
        except (NodeError, UncheckedError) as error:
            return error
        return None

    checks: list[Callable[[], None]] = [
        *(partial(check_image, image, request.architecture) for image in request.images),
        *(partial(charts.check, chart, read_yaml) for chart in request.charts),
        *(partial(_file, file) for file in request.files),
    ]
    for error in filter(None, commands.in_parallel(attempt, checks)):
        if isinstance(error, UncheckedError):
            report.unchecked.append(str(error))
        elif "Fix:" in str(error):
            report.problems.append(str(error))
        else:
            report.problems.append(f"{str(error).rstrip('.')}. Fix: check that address, or sync the mirror.")


def _packages(request: Request, wanted: packages.Due, folder: Path, report: Report, *, blank: bool) -> None:
    root = apt_root.set_up(folder, request.architecture, blank=blank)
    repositories.update(root, request, report, blank=blank)
    packages.check(root, wanted, {} if blank else apt.installed(), report)
    packages.check_files(root, request.package_files, report)


def for_blank_machine(request: Request, folder: Path, read_yaml: charts.ReadYaml | None) -> Report:
    """Checks all that a machine without any package would need, but for the headers of its unknown kernel."""
    if not commands.installed("apt-get"):
        raise NodeError(
            "The packages are resolved by apt, which this machine lacks. Fix: run this on Debian or Ubuntu."
        )
    report = Report()
    sets = [replace(wanted, kernel_headers=False) for wanted in request.package_sets]
    if sets:
        _packages(request, packages.due(sets, {}), folder, report, blank=True)
    _artifacts(request, registry.check, read_yaml, report)
    return report


def _is_in_place(path: str, checksum: str) -> bool:
    return Path(path).is_file() and sha256(Path(path).read_bytes()).hexdigest() == checksum


def for_this_machine(request: Request, folder: Path, read_yaml: charts.ReadYaml | None) -> Report:
    """Checks only what this machine lacks. One that has everything asks no server."""
    report = Report()
    wanted = packages.due(request.package_sets, apt.installed())
    if wanted or any(signing_keys.fault(repository.key) for repository in request.repositories):
        _packages(request, wanted, folder, report, blank=False)
    if not all(_is_in_place(path, checksum) for path, checksum in request.listed_in.items()):
        _artifacts(request, _image_for_containerd, read_yaml, report)
    return report

"""What one kind of machine downloads, and what a check of it finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import RailyardError
from ..packages.apt import PackageSet
from ..packages.signing_keys import Key


@dataclass(frozen=True)
class Repository:
    name: str
    url: str
    key: Key


@dataclass(frozen=True)
class Image:
    """`digest` is what the maker's own registry must have under the tag. A `public` image needs no login."""

    reference: str
    mirror: str | None = None
    digest: str | None = None
    public: bool = False


@dataclass(frozen=True)
class Chart:
    name: str
    repository: str
    version: str
    sha256: str | None = None


@dataclass(frozen=True)
class File:
    url: str
    sha256: str | None = None


@dataclass(frozen=True)
class Request:
    """`apt_files` are by their path under /etc/apt.

    `listed_in` has the checksums of the files that name the images, charts and files, by their path on the machine.
    """

    architecture: str
    apt_files: dict[str, str] = field(default_factory=dict)
    repositories: list[Repository] = field(default_factory=list)
    package_sets: list[PackageSet] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    listed_in: dict[str, str] = field(default_factory=dict)
    package_files: dict[str, list[str]] = field(default_factory=dict)  # What each of these packages must hold.

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Request:
        """From the form that `dataclasses.asdict` gives."""
        return cls(
            architecture=given["architecture"],
            apt_files=given["apt_files"],
            repositories=[Repository(each["name"], each["url"], Key(**each["key"])) for each in given["repositories"]],
            package_sets=[PackageSet.of(each) for each in given["package_sets"]],
            images=[Image(**each) for each in given["images"]],
            charts=[Chart(**each) for each in given["charts"]],
            files=[File(**each) for each in given["files"]],
            listed_in=given["listed_in"],
            package_files=given["package_files"],
        )


@dataclass
class Report:
    """`unchecked` says what could be neither confirmed nor faulted."""

    problems: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    packages: int = 0


class UncheckedError(RailyardError):
    """Nothing is known to be wrong, but the check could not be made."""

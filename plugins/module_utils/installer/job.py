"""What the services host asks of the installer, and what the installer reports back."""

from __future__ import annotations

import base64
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from ..core import shapes
from ..core.errors import NodeError

FILE = "job.json"
IMAGE_RECORD = Path("/etc/railyard/image.json")  # On an installed server.
IMAGE_FORMAT = 1

# The installer reports a step by asking for /progress/STEP, and a step's details for /progress/STEP/DETAILS.
BOOTED = "booted"
ERASING = "erasing"
DONE = "done"
FAILED = "failed"
WARNING = "warning"
DRIVE = "drive"
STRANGER = "another-server"
DAMAGED = "image-is-damaged"
NO_DISK = "no-disk-fits"
HAS_DATA = "disk-holds-data"
HAS_SYSTEM = "disk-holds-a-system"
_STANDS_FOR = timedelta(days=14)


class RefusalError(NodeError):
    """The installer stops before it has touched a disk. The message is one of the steps above."""


class Admin(TypedDict):
    name: str
    keys: list[str]


class Server(TypedDict):
    name: str
    address: str  # Of its management port, with the prefix length.
    gateway: str
    boot_gb: int
    boot_model: str


class Site(TypedDict):
    """What is the same for all servers."""

    admins: list[Admin]
    management_pool: str
    least_gb: int
    kernel_options: list[str]


class Image(TypedDict):
    id: str
    url: str
    sha256: str
    grub_options: list[str]


class Job(TypedDict):
    task: Literal["install", "erase"]
    services_address: str
    serials: list[str]  # The server must have one of these, or one of the UUIDs.
    uuids: list[str]
    server: Server
    site: Site
    may_erase: bool  # Whether `install` may overwrite a system.
    image: NotRequired[Image]


class ErasedDrive(TypedDict):
    """`level` is `purge` or `clear`, as in NIST SP 800-88. `fault` is None only if the erasure was verified."""

    serial: str
    model: str
    bytes: int
    method: str
    level: str
    samples: int
    fault: str | None


class Erasure(TypedDict):
    """`removed` says what was taken out of the BMC and the BlueField. `faults` are those of no one drive."""

    time: str
    by: str
    serial: str
    drives: list[ErasedDrive]
    drives_listed_by_bmc: int
    removed: list[str]
    faults: list[str]


def is_clean(erasure: Erasure) -> bool:
    return bool(erasure["drives"]) and not erasure["faults"] and not any(drive["fault"] for drive in erasure["drives"])


def still_stands(erasure: Erasure) -> bool:
    """A server may be used without Railyard seeing it, so an erasure must not outlast the work of ending a contract."""
    return datetime.now(UTC) - datetime.fromisoformat(erasure["time"]) < _STANDS_FOR


def packed(details: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(details).encode()).decode()


def unpacked(text: str) -> object:
    try:
        return json.loads(base64.urlsafe_b64decode(text))
    except ValueError as error:
        raise NodeError("The installer's report cannot be read. Fix: rerun.") from error


def erased_drive(text: str) -> ErasedDrive:
    return shapes.checked(unpacked(text), ErasedDrive)

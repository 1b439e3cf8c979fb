"""The content of as-built.json."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from ...export.records import RackRecord
from ..cabling.readings import Links


class Part(TypedDict):
    """None stands for what the device does not tell."""

    slot: str
    model: str | None
    firmware: str | None
    vendor: NotRequired[str | None]
    serial: NotRequired[str | None]
    part: NotRequired[str | None]  # The part number.
    gb: NotRequired[str | None]
    place: NotRequired[str]


class Readings(Links):
    """What was read from a device, now or in an earlier run."""

    parts: dict[str, list[Part]]  # By their kind.
    stale: dict[str, str]  # Since when each kind of part could not be read.


class BuiltDevice(Readings):
    name: str
    role: str
    model: str
    rack: str
    unit: int
    height: int
    serial: str | None
    label: dict[str, str]  # Its row of the delivery sheet.


class Cable(TypedDict):
    """One that is not in the design has no network and no rate. The serials are those of its transceivers."""

    a: str
    a_port: str
    b: str
    b_port: str
    network: str | None
    gbps: int | None
    status: str
    a_serial: str | None
    b_serial: str | None


class Difference(TypedDict):
    device: str
    text: str


class Swap(TypedDict):
    time: str
    device: str
    kind: str
    slot: str
    old: str | None
    new: str | None
    came_from: str | None


class Image(TypedDict):
    """A server that was installed from it has its id as the model of a part of the kind `image`."""

    id: str
    sha256: str
    built: str
    packages: dict[str, str]


class Record(TypedDict):
    format: int
    cluster: str
    recorded: str
    simulated: bool
    differences: list[Difference]
    swaps: list[Swap]
    racks: list[RackRecord]
    devices: list[BuiltDevice]
    cables: list[Cable]
    images: NotRequired[list[Image]]

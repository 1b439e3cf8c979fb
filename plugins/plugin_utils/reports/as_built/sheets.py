"""The record as CSVs, and as a summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TypedDict

from ....module_utils.core import tables
from .model import BuiltDevice, Record, Swap

Row = Mapping[str, object]


class Summary(TypedDict):
    recorded: str
    differences: list[str]
    swapped: list[str]
    stale: list[str]


def _sheet(head: str, rows: Iterable[Row]) -> str:
    columns = head.split()
    return tables.sheet(columns, ([row.get(column) for column in columns] for row in rows))


def _device_rows(devices: Iterable[BuiltDevice]) -> Iterator[Row]:
    for device in devices:
        yield {**device["label"], **device, "stale_since": device["stale"].get("chassis")}


def _part_rows(devices: Iterable[BuiltDevice]) -> Iterator[Row]:
    for device in devices:
        for kind, parts in device["parts"].items():
            for part in parts:
                yield {**part, "device": device["name"], "kind": kind, "stale_since": device["stale"].get(kind)}


def _port_rows(devices: Iterable[BuiltDevice]) -> Iterator[Row]:
    for device in devices:
        stale_since = device["stale"].get("port")
        for name, port in device["ports"].items():
            neighbor = " ".join(port.get("neighbor") or ())
            yield {**port, "device": device["name"], "port": name, "neighbor": neighbor, "stale_since": stale_since}


def files(record: Record) -> dict[str, str]:
    devices = record["devices"]
    packages = [
        {"image": image["id"], "sha256": image["sha256"], "package": name, "version": version}
        for image in record.get("images", ())
        for name, version in image["packages"].items()
    ]
    return {
        **({"images.csv": _sheet("image sha256 package version", packages)} if packages else {}),
        "racks.csv": _sheet(" ".join(record["racks"][0]), record["racks"]),
        "devices.csv": _sheet(
            "name role model rack unit height serial mac bmc_mac dpu_mac stale_since", _device_rows(devices)
        ),
        "parts.csv": _sheet(
            "device kind slot vendor model part serial firmware gb stale_since place", _part_rows(devices)
        ),
        "ports.csv": _sheet("device port up gbps mtu neighbor stale_since", _port_rows(devices)),
        "cables.csv": _sheet("a a_port b b_port network gbps status a_serial b_serial", record["cables"]),
        "differences.csv": _sheet("device text", record["differences"]),
        "swaps.csv": _sheet("time device kind slot old new came_from", record["swaps"]),
    }


def _swap(swap: Swap) -> str:
    origin = f", from {swap['came_from']}" if swap["came_from"] else ""
    change = f"{swap['old'] or 'nothing'} became {swap['new'] or 'nothing'}"
    return f"{swap['device']} {swap['kind']} {swap['slot']}: {change}{origin}"


def summary(record: Record, known_swaps: int) -> Summary:
    """It lists only the swaps after the first `known_swaps`."""
    devices = record["devices"]
    parts = sum(len(listed) for device in devices for listed in device["parts"].values())
    counts = f"{len(devices)} devices, {parts} parts and {len(record['cables'])} cables"
    return {
        "recorded": f"{counts}, simulated" if record["simulated"] else counts,
        "differences": [f"{found['device']} {found['text']}" for found in record["differences"]],
        "swapped": list(map(_swap, record["swaps"][known_swaps:])),
        "stale": [f"{own['name']} ({', '.join(own['stale'])})" for own in devices if own["stale"]],
    }

"""The record as CSVs for NetBox's bulk import, numbered in the order in which it takes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ....module_utils.core import tables
from .model import BuiltDevice, Cable, Record

_ETHERNET = {1: "1000base-t", 100: "100gbase-x-qsfp28", 200: "200gbase-x-qsfp56", 400: "400gbase-x-osfp"}
_INFINIBAND = {400: "infiniband-ndr", 800: "infiniband-xdr"}
_MANAGEMENT_PORTS = ("mgmt0", "bmc", "dpu", "eth0")
_GREY = "9e9e9e"
_MAX_CHARACTERS = 50


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def _maker(device: BuiltDevice) -> str:
    vendors = (part.get("vendor") for part in device["parts"].get("chassis", ()))
    return next(filter(None, vendors), "Unknown")


def _ends(cable: Cable) -> tuple[tuple[str, str], tuple[str, str]]:
    return (cable["a"], cable["a_port"]), (cable["b"], cable["b_port"])


def _importable_cables(record: Record) -> Iterator[Cable]:
    """NetBox refuses a second cable in a port, and one to a device that it lacks."""
    names = {device["name"] for device in record["devices"]}
    taken: set[tuple[str, str]] = set()
    for cable in sorted(record["cables"], key=lambda cable: cable["status"] == "missing"):
        ends = set(_ends(cable))
        if {cable["a"], cable["b"]} <= names and len(ends - taken) == 2:
            taken |= ends
            yield cable


def _interfaces(record: Record, *, infiniband: bool) -> Iterator[list[object]]:
    names = {device["name"] for device in record["devices"]}
    cables: dict[tuple[str, str], Cable] = {}
    for cable in record["cables"]:
        for device, port in _ends(cable):
            if device in names:
                cables.setdefault((device, port), cable)
    for (device, port), cable in cables.items():
        kinds = _INFINIBAND if infiniband and cable["network"] == "fabric" else _ETHERNET
        gbps = cable["gbps"]
        kbps = gbps * 10**6 if gbps else None
        yield [device, port, kinds.get(gbps or 0, "other"), kbps, str(port in _MANAGEMENT_PORTS).lower()]


def _cables(record: Record) -> Iterator[list[object]]:
    for cable in _importable_cables(record):
        status = "planned" if cable["status"] == "missing" else "connected"
        yield [cable["a"], "dcim.interface", cable["a_port"], cable["b"], "dcim.interface", cable["b_port"], status]


def _items(device: BuiltDevice) -> Iterator[list[object]]:
    for kind, parts in device["parts"].items():
        if kind in ("chassis", "firmware", "image"):
            continue
        for part in parts:
            number = (part.get("part") or part["model"] or "")[:_MAX_CHARACTERS]
            serial = (part.get("serial") or "")[:_MAX_CHARACTERS]
            about = f"firmware {part['firmware']}" if part["firmware"] else ""
            yield [device["name"], f"{kind} {part['slot']}", "active", number, serial, about]


def _sheets(record: Record, *, infiniband: bool) -> Iterator[tuple[str, str, Iterable[Iterable[object]]]]:
    """The name, the columns and the rows of each."""
    site = record["cluster"]
    devices = record["devices"]
    makers = {_slug(maker): maker for maker in sorted(map(_maker, devices))}
    roles = sorted({device["role"] for device in devices})
    heights = {}
    device_rows = []
    for device in devices:
        device_type = (makers[_slug(_maker(device))], device["model"])
        heights[device_type] = device["height"]
        place = [site, device["rack"], device["unit"], "front"]
        device_rows.append([device["name"], device["role"], *device_type, "active", *place, device["serial"]])
    type_rows = [[maker, model, _slug(model), height] for (maker, model), height in heights.items()]
    rack_rows = [[site, rack["name"], "active", 19, rack["height"]] for rack in record["racks"]]
    item_rows = [row for device in devices for row in _items(device)]
    yield "sites", "name slug status", [[site, site, "active"]]
    yield "manufacturers", "name slug", [[maker, slug] for slug, maker in makers.items()]
    yield "device-roles", "name slug color", [[role, _slug(role), _GREY] for role in roles]
    yield "device-types", "manufacturer model slug u_height", type_rows
    yield "racks", "site name status width u_height", rack_rows
    yield "devices", "name role manufacturer device_type status site rack position face serial", device_rows
    yield "interfaces", "device name type speed mgmt_only", _interfaces(record, infiniband=infiniband)
    cable_columns = "side_a_device side_a_type side_a_name side_b_device side_b_type side_b_name status"
    yield "cables", cable_columns, _cables(record)
    yield "inventory-items", "device name status part_id serial description", item_rows


def files(record: Record, *, infiniband: bool) -> dict[str, str]:
    sheets = enumerate(_sheets(record, infiniband=infiniband), 1)
    return {f"netbox/{number}-{name}.csv": tables.sheet(head.split(), rows) for number, (name, head, rows) in sheets}

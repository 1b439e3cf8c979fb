"""The bundle's CSV files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...module_utils.core.tables import sheet
from ..design.model import Design
from ..design.size import NODE_ROLES
from ..design.stages import floor, rack_systems
from ..design.stages.cables import Cable, End
from ..export.records import Inventory
from .conformance_item import Item
from .labels import CARDS

_DEVICES = ("name", "role", "model", "rack", "unit", "height", "kw", "asn", "plane", "leaf_group")
_ADDRESSES = ("device", "interface", "address", "network", "gateway", "route")
_END = ("rack", "unit", "device", "port", "cage", "breakout", "transceiver", "label")
_HANDOFFS = (
    *("owner", "network", "rack", "unit", "device", "port", "gbps", "rail", "plane", "address", "gateway"),
    *("asn", "peer_asn", "announces"),
)
_CATEGORIES = ("rack", "server", "card", "appliance", "switch", "transceiver", "cable")


class Part(NamedTuple):
    category: str
    item: str
    use: str
    length_m: float | None
    length_basis: str
    quantity: int


def _basis(design: Design, cable: Cable) -> str:
    if not cable.metres:
        return "by the provider"
    return "estimate" if floor.estimated(design.spec.racks) else "from rows"


def _equipment(design: Design) -> Iterator[tuple[str, str, str]]:
    spec = design.spec
    systems = rack_systems.domains(design)
    system = spec.hardware.rack
    if system:
        yield from (("rack", f"{system.model} rack, with {system.others}", "gpu") for _ in systems)
    for rack in sorted({place.rack for place in design.places.values()} - systems.keys()):
        yield "rack", "Rack of {} units, {:g} kW".format(*spec.racks.limits(rack)), "all"
    for device in design.devices:
        if design.is_foreign(device):
            continue
        yield "switch" if device.is_switch else "server", device.model, device.role
        if device.role in (*NODE_ROLES, "edge"):
            server = spec.server(device.role)
            yield "card", f"{CARDS[server.frontend_nic]}, 2x{server.frontend_gbps}G", device.role
            if spec.hardware.nic:
                yield from (("card", CARDS[spec.hardware.nic], device.role) for _ in getattr(server, "rails", ()))
    if spec.storage.vendor:
        yield "appliance", f"{spec.storage.vendor.upper()}, {design.size.appliance_tb} TB usable", "storage"


def parts(design: Design, cables: Sequence[Cable]) -> list[Part]:
    """What the design uses, without spares."""
    modules = {
        (end.device, end.cage): ("transceiver", end.transceiver, cable.network)
        for cable in cables
        for end in (cable.a, cable.b)
        if end.transceiver
    }
    counts = Counter[tuple[str, str, str, float | None, str]](
        (*piece, None, "") for piece in (*_equipment(design), *modules.values())
    )
    counts.update(("cable", cable.kind, cable.network, cable.metres, _basis(design, cable)) for cable in cables)
    found = (Part(*piece, count) for piece, count in counts.items())
    return sorted(found, key=lambda part: (_CATEGORIES.index(part.category), part.item, part.use, part.length_m or 0))


def _schedule(design: Design, cables: Sequence[Cable]) -> Iterator[tuple[object, ...]]:
    """From the rack of the lower tier, bottom up. A label names its own end first, so it says where it belongs."""

    def cells_and_label(end: End) -> tuple[tuple[object, ...], str]:
        if not end.ports:
            return ("", "", end.device, "", "", "", ""), end.device
        rack, unit = design.places[end.device]
        ports = "+".join(end.ports)
        cells = (rack, unit, end.device, ports, end.cage, end.breakout, end.transceiver)
        return cells, f"{rack} U{unit} {end.device} {ports}"

    for cable in sorted(cables, key=lambda cable: design.places[cable.a.device]):
        a, here = cells_and_label(cable.a)
        b, there = cells_and_label(cable.b)
        about = (cable.network, cable.kind, len(cable.a.ports), cable.gbps, cable.metres, _basis(design, cable))
        yield *a, f"{here} to {there}", *b, f"{there} to {here}", *about


def render(
    design: Design, inventory: Inventory, cables: Sequence[Cable], bill: Sequence[Part], items: Sequence[Item]
) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""

    def flat(records: Iterable[Mapping[str, object]], head: Sequence[str]) -> str:
        return sheet(head, (map(record.get, head) for record in records))

    ends = (f"{side}_{column}" for side in "ab" for column in _END)
    about = ("network", "cable", "links", "gbps", "length_m", "length_basis")
    rows = ((item.id, item.level, item.asks, item.designed, item.status_text, item.remark) for item in items)
    yield "bom.csv", sheet(Part._fields, bill)
    yield "cables.csv", sheet((*ends, *about), _schedule(design, cables))
    yield "devices.csv", flat(inventory["devices"], _DEVICES)
    yield "addresses.csv", flat(inventory["addresses"], _ADDRESSES)
    yield "conformance.csv", sheet(("id", "level", "item", "designed", "status", "remark"), rows)
    if inventory["handoffs"]:
        yield "handoffs.csv", flat(inventory["handoffs"], _HANDOFFS)
    if design.spec.edge:
        yield "roas.csv", flat(inventory["roas"], ("prefix", "max_length", "asn", "use")).replace("\r\n", "\n")

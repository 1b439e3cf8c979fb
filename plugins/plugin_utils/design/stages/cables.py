"""The design's logical links as the cables and transceivers that someone orders and plugs in.

A split cage takes one twin-port transceiver, with a fibre for each of its ports. Copper joins two whole cages that are
close enough, and so carries all their ports.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from ...spec.edge import Edge
from ..model import Design, Link
from . import floor
from .cabling import EDGE_GBPS, EDGE_SCRUBBING_PORT, EDGE_TRANSIT_PORT, planes

_COPPER_REACH_M = 2
_COPPER_MAX_GBPS = 400
_QSFP = {100: "QSFP28", 200: "QSFP56", 400: "QSFP112"}
_OPTICS = {100: "LR4", 200: "FR4", 400: "DR4", 800: "DR4"}
_FIBRE = {"DR4": "Single-mode fibre, MPO-12/APC", **dict.fromkeys(("FR4", "LR4"), "Single-mode fibre, duplex LC")}


class End(NamedTuple):
    """`leg` is the place of this port in a split cage, from 1, or 0 where the cable takes the whole cage."""

    device: str
    ports: tuple[str, ...]
    cage: str
    leg: int
    plug: str
    transceiver: str = ""

    @property
    def breakout(self) -> str:
        if self.leg:
            return f"leg {self.leg} of 2"
        return "both legs" if len(self.ports) > 1 else ""


class Cable(NamedTuple):
    """A physical cable. One that leaves the cluster has no length."""

    network: str
    kind: str
    gbps: int
    metres: float | None
    a: End
    b: End


class _Port(NamedTuple):
    ports: tuple[str, ...]
    cage: str
    leg: int
    plug: str


def _ends(design: Design) -> Iterator[tuple[Link, End, End]]:
    models = {device.name: design.switch_model(device) for device in design.devices if device.is_switch}
    seats = {model: {port: seat for seat, port in enumerate(model.ports)} for model in set(models.values())}
    split = {name: seats[model] for name, model in models.items() if model.ports_a_cage > 1}
    split_rails = planes(design.spec) > 1

    @cache  # A large cluster has the same few ports on thousands of devices, so they share their texts.
    def port_of(port: str, gbps: int, seat: int | None, rail: int | None, plane: int | None) -> _Port:
        if gbps == 1:
            return _Port((port,), port, 0, "RJ45")
        if seat is not None:
            cage, leg = divmod(seat, 2)
            return _Port((port,), f"cage {cage + 1}", leg + 1, f"OSFP finned 2x{gbps}G")
        if rail is not None and split_rails:
            return _Port((port,), f"rail{rail}", (plane or 0) + 1, f"OSFP flat 2x{gbps}G")
        if rail is not None:
            return _Port((port,), f"rail{rail}", 0, f"OSFP flat {gbps}G")
        return _Port((port,), port, 0, f"{_QSFP[gbps]} {gbps}G")

    def end(link: Link, device: str, port: str) -> End:
        seat = split[device][port] if device in split and link.gbps != 1 else None
        return End(device, *port_of(port, link.gbps, seat, link.rail, link.plane))

    return ((link, end(link, link.a, link.a_port), end(link, link.b, link.b_port)) for link in design.links)


def _fibre(network: str, gbps: int, metres: float | None, *ends: End) -> Cable:
    optic = _OPTICS[gbps]
    a, b = (end._replace(transceiver=sys.intern(f"{end.plug} {optic}")) if end.plug else end for end in ends)
    return Cable(network, _FIBRE[optic], gbps, metres, a, b)


def _providers(edge: Edge | None, router: int) -> dict[str, str]:
    """Who is at the far end of each outside port of a router. It is cabled for a transit before the spec names one."""
    providers = {EDGE_TRANSIT_PORT: "a transit"}
    if not edge:
        return providers
    if router < len(edge.transits):
        providers[EDGE_TRANSIT_PORT] = edge.transits[router].name
    scrubbing = edge.scrubbing
    if scrubbing and router < len(scrubbing.circuits) and not scrubbing.circuits[router].tunnel:
        providers[EDGE_SCRUBBING_PORT] = scrubbing.name
    return providers


def _cross_connects(design: Design) -> Iterator[Cable]:
    """The cables from the routers to their providers."""
    if design.spec.unmanaged.edge:
        return
    for router in design.of_role("edge"):
        for port, provider in _providers(design.spec.edge, router.position).items():
            ours = End(router.name, (port,), port, 0, f"{_QSFP[EDGE_GBPS]} {EDGE_GBPS}G")
            yield _fibre("edge", EDGE_GBPS, None, ours, End(provider, (), "", 0, ""))


def cables(design: Design) -> list[Cable]:
    places = design.places
    length = cache(partial(floor.metres, design.spec.racks, floor.spots(design)))
    between: dict[tuple[str, ...], list[tuple[Link, End, End]]] = defaultdict(list)
    for link, a, b in _ends(design):
        between[a.device, a.cage, b.device, b.cage].append((link, a, b))
    found = []
    for links in between.values():
        link, a, b = links[0]
        metres = length(places[link.a], places[link.b])
        whole = a.plug == b.plug and len(links) == (2 if a.leg else 1)
        near = places[link.a].rack == places[link.b].rack and metres <= _COPPER_REACH_M
        if link.gbps == 1:
            found.append(Cable(link.network, "Cat6 patch cord, RJ45", 1, metres, a, b))
        elif whole and near and link.gbps <= _COPPER_MAX_GBPS:
            a = a._replace(ports=tuple(each.a_port for each, *_ in links), leg=0)
            b = b._replace(ports=tuple(each.b_port for each, *_ in links), leg=0)
            found.append(Cable(link.network, f"Copper DAC, {a.plug}", link.gbps, metres, a, b))
        else:
            found += [_fibre(each.network, each.gbps, metres, *ends) for each, *ends in links]
    return [*found, *_cross_connects(design)]

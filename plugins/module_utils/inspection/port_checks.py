"""What must hold on each network port before a node is called built."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from ..core import commands
from ..core.results import Outcome, verdict
from ..hardware import ip_link
from ..hardware.ip_link import Link
from ..network import frr

_IP_AND_ICMP_HEADERS = 28
_BOND = "bond0"
_NO_PORT = "no port has this name. Is its card there, and split?"
_NO_LINK = "no link. Check its cable and its switch port"


class WantedPort(TypedDict):
    """`address` has its prefix length, and `gateway` is the port's leaf."""

    name: str
    address: str
    gateway: NotRequired[str | None]


def ports(wanted: Sequence[WantedPort], mtu: int, bonded: Sequence[str] = ()) -> list[str]:
    shown = ip_link.show("-details", "address") if bonded else ip_link.show("address")
    links = {link["ifname"]: link for link in shown}
    found = commands.in_parallel(lambda port: _port(port, links.get(port["name"]), mtu), wanted)
    faults = {name: _member(links.get(name), links.get(_BOND, {})) for name in bonded}
    faults |= {port["name"]: fault for port, fault in zip(wanted, found, strict=True)}
    return [f"{name}: {fault}" for name, fault in faults.items() if fault]


def _port(port: WantedPort, link: Link | None, mtu: int) -> str | None:
    name = port["name"]
    leaf = port.get("gateway")
    address = port["address"].partition("/")[0]
    if link is None:
        return _NO_PORT
    if "LOWER_UP" not in link["flags"]:
        return _NO_LINK
    if leaf and link["mtu"] != mtu:
        return f"the MTU is {link['mtu']}, not {mtu}"
    if port["address"] not in (f"{own['local']}/{own['prefixlen']}" for own in link["addr_info"]):
        return f"it lacks its address {port['address']}"
    if not leaf:  # InfiniBand has no leaf to ping, and no link until a subnet manager has activated it.
        return None
    # A route lookup sends nothing, so any distant address will do.
    route = commands.run_unchecked(["ip", "-json", "route", "get", "192.0.2.255", "from", address])
    if route.returncode or json.loads(route.stdout)[0]["dev"] != name:
        return f"traffic from {address} would not leave by this port"
    if _answers(name, leaf, mtu):
        return None
    if _answers(name, leaf, 100):
        return f"its leaf {leaf} answers small packets, but not {mtu} bytes. Check the switch port's MTU"
    return f"its leaf {leaf} does not answer. Is the cable in the planned switch port?"


def _member(link: Link | None, bond: Link) -> str | None:
    """What is wrong with a port of the bond. A ping cannot tell, since the other port would carry it."""
    if link is None:
        return _NO_PORT
    if link.get("master") != _BOND:
        return f"it is not part of {_BOND}. See `networkctl status {link['ifname']}`"
    if "LOWER_UP" not in link["flags"]:
        return _NO_LINK
    return lacp_fault(link, bond)


def lacp_fault(link: Link, bond: Link) -> str | None:
    """Why LACP does not use a port of a bond. Both are entries of `ip -json -details address show`."""
    own = link["linkinfo"]["info_slave_data"]
    chosen = bond["linkinfo"]["info_data"].get("ad_info", {})
    state = set(own.get("ad_actor_oper_port_state_str", ()))
    if state & {"defaulted", "expired"}:
        return "its switch port does not answer LACP. Is the cable in the planned switch port?"
    if own.get("ad_aggregator_id") != chosen.get("aggregator"):
        return "it leads to another bond than the other port does. Check both cables against the plan"
    if "distributing" not in state or "collecting" not in own.get("ad_partner_oper_port_state_str", ()):
        return "LACP has not joined it. Check its switch port"
    return None


def _answers(port: str, leaf: str, size: int) -> bool:
    whole = ["-M", "do", "-s", str(size - _IP_AND_ICMP_HEADERS)]
    return commands.run_unchecked(["ping", "-n", "-q", "-c", "1", "-w", "2", "-I", port, *whole, leaf]).returncode == 0


def detour(wanted: Sequence[WantedPort]) -> list[str]:
    """A warning if another default route, such as the installer's, wins over the frontend's."""
    routes = json.loads(commands.run(["ip", "-json", "route", "show", "default"]))
    ours = {port["name"] for port in wanted}
    return [
        f"The default route leaves by {route['dev']}, so traffic to the outside does not use the frontend."
        for route in routes[:1]
        if "dev" in route and route["dev"] not in ours
    ]


def sessions(peers: Sequence[str]) -> list[str]:
    if not peers:
        return []
    if outage := frr.outage():
        return outage
    found = frr.sessions()
    states = {peer: found.get(peer, {}).get("state", "not configured") for peer in peers}
    return [f"BGP with {peer}: {state}, not Established" for peer, state in states.items() if state != "Established"]


class Params(TypedDict):
    ports: list[WantedPort]
    bonded: list[str]
    mtu: int
    peers: list[str]
    timeout: int


def prove(params: Params) -> Outcome:
    def faults() -> list[str]:
        return ports(params["ports"], params["mtu"], params["bonded"]) + sessions(params["peers"])

    outcome = verdict("The networks are not ready", commands.wait_until_ok(faults, params["timeout"]))
    return outcome | {"warnings": detour(params["ports"]) if params["peers"] else []}

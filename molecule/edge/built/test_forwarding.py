"""What the edge lets through, and what it survives."""

import json
from contextlib import contextmanager

import pytest

from tests.lab.core.common import ip_of
from tests.lab.drivers.driver import eventually, link, on, reboot, silenced
from tests.lab.drivers.edge_driver import EDGE1, EDGE2, GPU, LEAVES, NAT, from_us, seen_as, table
from tests.lab.services.internet import HOST, HOST6

SERVICE = ("outside", "203.0.112.80", 80)


def works_from(*routers):
    def both_ways():
        assert seen_as() == {NAT[router] for router in routers}
        assert seen_as(*SERVICE) == {HOST}, "a service sees its client's own address"

    eventually(both_ways)


def firewall_sees(*live):
    """Which exits the first router's firewall takes for live. With few routes, FRR would hide a fault in that."""
    flags = ("transit_up", "router_up")
    assert {flag for flag in flags if "expires" in on(EDGE1, f"nft list set inet railyard {flag}")} == set(live)


@contextmanager
def replies_by(transit):
    on("outside", f"ip route add 203.0.112.0/24 via 198.51.100.{9 if transit == 'north' else 11} src {HOST}")
    try:
        yield
    finally:
        on("outside", "ip route delete 203.0.112.0/24")


@pytest.mark.parametrize("transit", ["north", "south"])
def test_both_routers_translate_while_every_reply_comes_back_through_one(transit):
    with replies_by(transit):
        works_from(EDGE1, EDGE2)


@pytest.mark.long
def test_replies_go_round_by_the_leaves_when_the_routers_link_is_down():
    link(EDGE1, "peer0", "down")
    try:
        works_from(EDGE1, EDGE2)
    finally:
        link(EDGE1, "peer0", "up")


def test_ipv6_reaches_both_routers():
    for number in (1, 2):
        eventually(lambda number=number: on("outside", f"ping -c1 -w2 -I {HOST6} 2001:db8:c::{number}"))


def test_only_our_prefixes_leave_and_only_sound_routes_come_in():
    assert from_us("north") == from_us("south") == {"203.0.112.0/23", "2001:db8:c::/48"}
    assert from_us("scrubber") == set()
    learned = {prefix for prefix, paths in table(EDGE1).items() if any(p["path"].startswith("6450") for p in paths)}
    assert learned - {"0.0.0.0/0"} == {"192.0.2.0/24", "198.19.1.0/24", "198.19.2.0/24"}, (
        "no bogon, hijack or overlong prefix"
    )
    assert not {"192.0.2.0/24", "198.19.1.0/24"} & table(LEAVES[0]).keys()


def test_all_else_is_refused():
    def shut(name, address, port):
        return on(name, f"timeout 1 bash -c '</dev/tcp/{address}/{port}' && echo open || echo shut") == "shut"

    routes = ("10.0.0.0/15", "198.19.2.0/25", "203.0.112.80")
    on("north", "ip address add 198.19.1.1/32 dev lo")
    on("north", "\n".join(f"ip route add {route} via 198.51.100.1 src 198.19.1.1" for route in routes))
    on("south", "ip address add 198.19.2.1/32 dev lo")
    try:
        assert not shut("north", "203.0.112.80", 80), "the way in that is meant"
        assert shut("north", ip_of(GPU, "lo"), 8080), "a neighbour that routes straight to the inside"
        assert shut("north", "198.19.2.1", 179), "a neighbour that uses us as its transit"
        assert shut("outside", "203.0.112.80", 22)
        assert shut("north", "198.51.100.1", 22)
        assert shut(GPU, ip_of(EDGE1, "lo"), 22)
        assert shut(GPU, ip_of(EDGE1, "lo"), 179)
        assert shut("outside", ip_of(EDGE1, "mgmt0"), 22), "only the services host logs in"
    finally:
        on("north", "ip address delete 198.19.1.1/32 dev lo")
        on("south", "ip address delete 198.19.2.1/32 dev lo")


def test_ttl_security_refuses_what_did_not_come_from_next_door():
    connect = """python3 -c 'import socket; print(socket.socket().connect_ex(("198.51.100.3", 179)))'"""
    lower = "table inet far { chain out { type filter hook output priority 9; tcp flags syn ip ttl set 254; }; }"
    assert on("south", connect) == "0"
    assert on("south", f"nft '{lower}'; timeout 2 {connect} || echo shut; nft delete table inet far") == "shut"


def test_a_flow_record_arrives_from_each_router_and_names_the_node():
    def arrived():
        flows = [json.loads(line) for line in on("outside", "cat /run/flows.json").splitlines()]
        ours = [flow for flow in flows if (flow["ip_src"], flow["ip_dst"]) == (ip_of(GPU, "lo"), HOST)]
        assert {flow["peer_ip_src"] for flow in ours} == {ip_of(EDGE1, "mgmt0"), ip_of(EDGE2, "mgmt0")}

    eventually(arrived)


def test_a_transit_that_falls_silent_costs_no_nat_address():
    since = on(EDGE1, "date +@%s")
    eventually(lambda: firewall_sees("transit_up", "router_up"))
    for number, port in ((101, "transit0"), (102, "peer0")):
        assert f"dev {port} table {number}" in on(EDGE1, f"ip route get {HOST} mark {number}")
    with silenced("north"):
        works_from(EDGE1, EDGE2)
        eventually(lambda: firewall_sees("router_up"))
        assert "BFD Down" in on(EDGE1, f"journalctl -S {since} -u frr | grep 'neighbor 198.51.100.0 '")

        def offers_no_default():
            assert "nexthops" not in json.loads(on(LEAVES[0], "ip -json route show default"))[0]

        link(EDGE1, "peer0", "down")  # Now this router has no way out at all.
        try:
            eventually(offers_no_default)
            works_from(EDGE2)
        finally:
            link(EDGE1, "peer0", "up")


@pytest.mark.long
def test_a_router_dies_and_comes_back_by_itself():
    with silenced(EDGE2):
        works_from(EDGE1)
    # The lab's reboot keeps the network namespace, so this clears what a real one would.
    wipe = "nft flush ruleset; ip route flush proto 210; ip -6 route flush proto 210; ip link set transit0 down"
    reboot(EDGE2, first=wipe)
    works_from(EDGE1, EDGE2)

    def announces():
        assert from_us("south") == {"203.0.112.0/23", "2001:db8:c::/48"}

    eventually(announces)
    assert on(EDGE2, "systemctl is-system-running") == "running"

"""The ddos playbook, and changes to a live edge."""

from contextlib import contextmanager

import pytest

from tests.lab.drivers.driver import eventually, on, silenced
from tests.lab.drivers.edge_driver import EDGE1, EDGE2, LEAVES, NAT, all_is_up, from_us, run, seen_as, show
from tests.lab.services import internet
from tests.lab.services.internet import HOST

WHOLE, PART, SIX = "203.0.112.0/23", "203.0.112.0/24", "2001:db8:c::/48"


def they_have(transits, scrubber):
    def each():
        assert [from_us(name) for name in ("north", "south", "scrubber")] == [transits, transits, scrubber]

    eventually(each)


@contextmanager
def scrubber_shuts(peer):
    on("scrubber", f"vtysh -c configure -c 'router bgp' -c 'neighbor {peer} shutdown'")
    try:
        yield
    finally:
        on("scrubber", f"vtysh -c configure -c 'router bgp' -c 'no neighbor {peer} shutdown'")


def drops():
    families = (family for router in (EDGE1, EDGE2) for family in show(router, "bgp summary").values())
    return [peer["connectionsDropped"] for family in families for peer in family["peers"].values()]


@pytest.mark.long
def test_a_diversion_outlives_a_rerun_and_is_undone():
    assert run("ddos", "--check", "--diff", ddos_divert=WHOLE).says(f"+{WHOLE}: diverted")
    they_have({WHOLE, SIX}, set())
    assert run("ddos", ddos_divert=WHOLE).says(f"the scrubber scrubber (198.51.100.4): - {WHOLE}")
    they_have({SIX}, {WHOLE})

    def clean_traffic_arrives():
        assert "via 198.51.100.13" in on("outside", "ip route get 203.0.112.80")
        assert seen_as("outside", "203.0.112.80") == {HOST}
        assert seen_as() == set(NAT.values())

    eventually(clean_traffic_arrives)
    before = drops()
    log = run("site", "--tags=edge", edge_prefix_limit=1000, edge_bogons=["10.0.0.0/8", "172.16.0.0/12"])
    assert log.count("changed") == {EDGE1: 1, EDGE2: 1}
    assert log.says(f"{WHOLE} is diverted, and stays so")
    assert drops() == before, "the reload drops no session"
    assert "Lines To" not in on(EDGE1, "/usr/lib/frr/frr-reload.py --test /etc/frr/frr.conf")
    they_have({SIX}, {WHOLE})
    assert run("ddos", ddos_divert=WHOLE).count("changed") == {}
    with scrubber_shuts("198.51.100.5"):
        eventually(lambda: on(EDGE1, f"ip route show {WHOLE} | grep 'metric 30'"))
        they_have({SIX}, {WHOLE})
        with scrubber_shuts("198.51.100.7"):
            they_have({WHOLE, SIX}, set())
    they_have({SIX}, {WHOLE})
    run("ddos", ddos_undo=WHOLE)
    they_have({WHOLE, SIX}, set())


@pytest.mark.long
def test_a_more_specific_is_diverted_and_an_address_blackholed():
    run("ddos", ddos_divert=PART)
    run("ddos", ddos_blackhole="203.0.113.9")
    they_have({WHOLE, SIX, "203.0.113.9/32"}, {PART})
    for transit, community in (("north", "blackhole"), ("south", "64502:666")):
        paths = show(transit, "bgp ipv4 unicast 203.0.113.9/32")["paths"]
        assert any(community in p["community"]["list"] for p in paths if p["aspath"]["string"] == "64500")
    assert run("edge", fails=True, edge_divertible=[WHOLE]).says(f"{PART} is diverted, which the spec no longer allows")
    for target in (PART, "203.0.113.9"):
        run("ddos", ddos_undo=target)
    they_have({WHOLE, SIX}, set())


@pytest.mark.long
def test_a_wrong_order_changes_nothing():
    assert run("ddos", fails=True, ddos_blackhole=HOST).says("192.0.2.80/32 is not ours")
    assert run("ddos", fails=True, ddos_divert=SIX).says("No router has a session with the scrubber")
    they_have({WHOLE, SIX}, set())


@pytest.mark.long
def test_a_change_that_loses_the_transit_is_rolled_back_and_never_reaches_the_other_router():
    shutdown = "neighbor 198.51.100.4 shutdown"
    on(EDGE1, f"vtysh -c configure -c 'router bgp' -c '{shutdown} message maintenance'")
    try:
        log = run("edge", fails=True, edge_table="default", edge_settle_seconds=10, edge_check_seconds=2)
        assert f"{shutdown} message maintenance" in on(EDGE1, "vtysh -c 'show running-config'")
    finally:
        on(EDGE1, f"vtysh -c configure -c 'router bgp' -c 'no {shutdown}'")
    assert log.says("The change was rolled back, because: - ")
    assert log.says("no route comes from 198.51.100.0 any more")
    assert f"[{EDGE2}]" not in log.log


@pytest.mark.long
def test_a_change_that_restarts_frr_is_drained_first_and_refused_while_the_other_router_is_down():
    caches = {"edge_rpki_caches": ["10.4.0.27:3323", "10.4.0.27:3324"]}
    pid = "pgrep -x bgpd"
    before = on(EDGE1, pid)
    with silenced(EDGE2):
        eventually(lambda: on(EDGE1, "vtysh -c 'show bfd peers brief' | grep -w 10.0.0.3 | grep -vw up"))
        log = run("edge", limit=EDGE1, fails=True, edge_check_seconds=2, **caches)
    assert log.says("the other router offers no route to the cluster or the internet")
    assert on(EDGE1, pid) == before
    assert "shutdown" not in on(EDGE1, "vtysh -c 'show running-config'")

    eventually(all_is_up)
    internet.start_cache()
    assert run("edge", "--diff", limit=EDGE1, **caches).says("first: hand this router's traffic to the other one")
    assert on(EDGE1, pid) != before
    assert "3324" in on(EDGE1, "vtysh -c 'show rpki cache-server'")
    assert "Administrative Shutdown" in on(LEAVES[0], "journalctl -u frr | grep 'received from neighbor 10.0.0.5 '")
    assert "Received signal" not in on(EDGE1, "journalctl")

    internet.stop_cache()
    log = run("edge", limit=EDGE1, **caches)
    assert log.says("FRR is connected to no RPKI cache")
    assert log.count("changed") == {}

"""Origin validation, with FORT on the lab's own RPKI repository."""

import pytest

from plugins.plugin_utils.rendering import role
from tests.lab.drivers.driver import eventually, on
from tests.lab.drivers.edge_driver import (
    EDGE1,
    EDGE2,
    NAT,
    all_is_up,
    run,
    seen_as,
    table,
    watch_routes,
    watched_routes,
)
from tests.lab.services import internet
from tests.lab.services.internet import HIJACKED, ROAS

ROUTERS = (EDGE1, EDGE2)
MENDED = ROAS | {(HIJACKED, 24, 64510)}


@pytest.fixture(autouse=True)
def roas():
    yield
    internet.publish(ROAS)


def hijacked_prefix_is(taken):
    def on_both():
        assert [HIJACKED in table(router) for router in ROUTERS] == [taken, taken]

    eventually(on_both)


@pytest.mark.long
def test_a_changed_roa_takes_effect_both_ways():
    internet.publish(MENDED)
    hijacked_prefix_is(True)
    internet.publish(ROAS)
    hijacked_prefix_is(False)


@pytest.mark.long
def test_with_every_cache_down_the_edge_stays_up_and_says_so_and_follows_the_restarted_one():
    since = on(EDGE1, "date +@%s")
    for router in ROUTERS:
        on(router, "systemctl stop fort stayrtr")
    try:
        eventually(lambda: on(EDGE1, f"journalctl -S {since} -p err | grep 'Every RPKI cache is down'"))
        eventually(all_is_up)
        hijacked_prefix_is(False)
        internet.publish(MENDED)
    finally:
        for router in ROUTERS:
            on(router, "systemctl start fort")
    hijacked_prefix_is(True)


@pytest.mark.long
def test_a_router_that_fails_over_to_the_others_cache_keeps_no_withdrawn_roa_and_returns_to_its_own():
    def follows_its_own():
        on(EDGE2, "vtysh -c 'show rpki cache-connection' | grep '127.0.0.1.*connected'")

    internet.publish(MENDED)
    hijacked_prefix_is(True)
    eventually(follows_its_own)
    on(EDGE2, "systemctl stop stayrtr")
    try:
        internet.publish(ROAS)
        hijacked_prefix_is(False)
    finally:
        on(EDGE2, "systemctl start stayrtr")
    eventually(follows_its_own)


@pytest.mark.long
def test_both_routers_start_cold_with_a_way_out_and_never_take_the_invalid_route():
    hijacked_prefix_is(False)
    internet.publish(ROAS, anchors=())
    for router in ROUTERS:
        on(router, "systemctl stop fort stayrtr frr; rm -r /var/lib/fort/railyard")
    for router in ROUTERS:
        watch_routes(router)
        on(router, "systemctl start fort frr")

    def both_forward():
        assert seen_as() == set(NAT.values())

    eventually(both_forward)
    assert "192.0.2.0/24" not in table(EDGE1)
    internet.publish(ROAS, anchors=["first"])
    eventually(lambda: on(EDGE1, "ip route show 192.0.2.0/24 | grep via"))
    assert run("edge", limit=EDGE1).says("The validator lacks a trust anchor")
    internet.publish(ROAS)
    eventually(all_is_up)
    for router in ROUTERS:
        eventually(lambda router=router: on(router, "! ip route show default | grep via"))
        assert HIJACKED not in watched_routes(router)


@pytest.mark.long
def test_the_default_trust_anchors_are_those_of_debians_package():
    default = role.load("edge").options["edge_trust_anchors"]["default"]
    assert on(EDGE1, "ls /etc/tals").split() == [f"{anchor['name']}.tal" for anchor in default]
    for anchor in default:
        uris, key = on(EDGE1, f"grep -v '^#' /etc/tals/{anchor['name']}.tal").split("\n\n")
        assert sorted(uris.split()) == anchor["uris"]
        assert "".join(key.split()) == "".join(anchor["key"].split())


def test_a_more_specific_that_its_roa_does_not_allow_is_refused():
    internet.publish(ROAS - {("203.0.112.0/24", 24, 64500)})
    for router in ROUTERS:
        eventually(lambda router=router: on(router, "! vtysh -c 'show rpki prefix-table' | grep '203.0.112.0 *24'"))
    refusal = "203.0.112.0/24 from AS64500 is RPKI-invalid: the ROAs allow 203.0.112.0/23 up to /23 from AS64500"
    log = run("edge", fails=True, edge_flow_sampling=7)
    assert log.says(refusal)
    assert log.count("changed") == {}
    assert run("ddos", fails=True, ddos_divert="203.0.112.0/24").says(refusal)

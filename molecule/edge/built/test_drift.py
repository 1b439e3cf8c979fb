"""The drift playbook on the routers."""

import pytest

from tests.lab.drivers.driver import on
from tests.lab.drivers.edge_driver import EDGE1, EDGE2, run

pytestmark = pytest.mark.long


def test_what_was_typed_into_one_router_is_found():
    on(EDGE1, "vtysh -c configure -c 'ip prefix-list TYPED seq 5 permit 192.0.2.0/24'")
    try:
        log = run("drift", "--skip-tags=bmc", limit=f"{EDGE1},{EDGE2}", fails=True)
    finally:
        on(EDGE1, "vtysh -c configure -c 'no ip prefix-list TYPED'")
    assert log.says(f"FRR's running configuration on {EDGE1}:")
    assert log.says("2 devices: 1 in order, 1 with drift")


def test_a_rule_that_was_added_to_the_firewall_by_hand_is_taken_out():
    on(EDGE1, "nft insert rule inet railyard input tcp dport 23 accept")
    log = run("edge", "--diff", limit=EDGE1)
    assert log.says("/etc/nftables.conf is not in effect: + tcp dport 23 accept")
    assert "dport 23 " not in on(EDGE1, "nft list table inet railyard")

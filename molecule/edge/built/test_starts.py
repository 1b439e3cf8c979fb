"""What FRR has of its configuration after a start."""

import pytest

from tests.lab.drivers.driver import eventually, on
from tests.lab.drivers.edge_driver import EDGE2, all_is_up

pytestmark = pytest.mark.long

RESTARTS = 40  # Without its drop-in, FRR 10.3 loses these lines in about one start of 25 on a busy machine.
SHOW_LINES = "vtysh -c 'show running-config' | grep -E '^(ip route| ip address)' | sort"
RESTART_WHILE_BUSY = """
systemctl reset-failed
for core in $(seq "$(nproc)"); do timeout 2 sh -c 'while :; do :; done' & done
systemctl restart frr
wait
"""


def test_a_busy_router_starts_with_all_its_static_routes_and_addresses():
    whole = on(EDGE2, SHOW_LINES)
    assert "blackhole" in whole
    for _ in range(RESTARTS):
        on(EDGE2, RESTART_WHILE_BUSY)
        assert on(EDGE2, SHOW_LINES) == whole
    eventually(all_is_up)

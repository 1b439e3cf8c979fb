"""In the lab: the edge's failover, and the health service."""

import re
import time
from itertools import pairwise

from tests.lab.drivers import edge_driver
from tests.lab.drivers.burn_in_driver import log_xid
from tests.lab.drivers.driver import eventually, on, play, silenced
from tests.lab.services import internet

from .measuring import report

GPU = "lab-gpu0001"


def watching():
    """The health service at its defaults, with the processes that it starts. The tools are the lab's stand-ins."""
    play("health", limit=GPU, health_quarantine=True, health_poll_seconds=60, health_grace_seconds=0)
    group = "/sys/fs/cgroup/system.slice/railyard-health.service"
    time.sleep(10)
    before = int(on(GPU, f"sed -n 's/usage_usec //p' {group}/cpu.stat"))
    time.sleep(120)
    share = (int(on(GPU, f"sed -n 's/usage_usec //p' {group}/cpu.stat")) - before) / 120e6
    sizes = on(GPU, f"for p in $(cat {group}/cgroup.procs); do awk '/^Rss/ {{print $2}}' /proc/$p/smaps_rollup; done")
    started = time.monotonic()
    log_xid(GPU, 79)
    on(GPU, "timeout 60 sh -c 'until grep -qs quarantine /var/lib/railyard/drain/holds.json; do sleep 0.05; done'")
    seconds = time.monotonic() - started
    # A later part needs a node that is in service.
    on(GPU, "systemctl stop railyard-health; rm -r /var/lib/railyard/drain /var/lib/railyard/health")
    on(GPU, "systemctl start railyard-health")
    yield report("From Xid 79 to the quarantine, seconds", round(seconds, 1), 10)
    yield report("The health service, MB", round(sum(map(int, sizes.split())) * 1024 / 1e6), 50)
    yield report("The health service, percent of a core", round(100 * share, 2), 1)


def outage(victim):
    """The longest gap in any of 16 flows of pings from a GPU node, which between them take every path."""
    eventually(edge_driver.all_is_up)
    flows = "".join(f"ping -D -i 0.05 -w 10 192.0.2.{n} > /run/flow{n} &\n" for n in range(100, 116))
    on(GPU, f"systemd-run --quiet --collect --unit=flows sh -c '{flows} wait; date +[%s.%N] > /run/ended'")
    time.sleep(2)
    with silenced(victim):
        eventually(lambda: on(GPU, "! systemctl is-active flows"))
    gaps = []
    for n in range(100, 116):
        answers = on(GPU, f"grep 'bytes from' /run/flow{n}; cat /run/ended")
        gaps += (later - earlier for earlier, later in pairwise(map(float, re.findall(r"\[([\d.]+)\]", answers))))
    return round(max(gaps), 2)


def failing_over():
    """With BFD at its default of 300 ms, where the scenarios give it 2 s."""
    internet.up()
    edge_driver.run("switches", limit=",".join(edge_driver.LEAVES), switch_bfd_ms=300)
    edge_driver.run("edge", edge_bfd_ms=300)
    for name in internet.ASNS:
        on(name, "vtysh -c configure -c bfd -c 'profile lab' -c 'transmit-interval 300' -c 'receive-interval 300'")
    edge_driver.serve("outside", 80)
    yield report("Failover when a transit falls silent, seconds", outage("north"), 2)
    yield report("Failover when a router falls silent, seconds", outage(edge_driver.EDGE1), 2)

"""What the configured switches forward, on real FRR."""

import json

import pytest

from tests.lab.core.common import design, ip_of, switches
from tests.lab.drivers.driver import eventually, on, play, sessions_are_up, silenced

GPU, OTHER, CPU = "lab-gpu0001", "lab-gpu0002", "lab-cpu0001"


def every_rail_reaches_every_other(plane):
    rails = [f"rail{rail}p{plane}" for rail in range(8)]
    pings = (f"ping -c1 -w1 -M do -s 8972 -I {ip_of(GPU, a)} {ip_of(OTHER, b)}" for a in rails for b in rails)
    assert on(GPU, "\n".join(pings)).count(" 1 received") == 64


@pytest.mark.parametrize("plane", [0, 1])
def test_within_a_plane_every_rail_reaches_every_other_with_9000_bytes(plane):
    eventually(lambda: every_rail_reaches_every_other(plane))
    subnet = design().interfaces[OTHER][f"rail7p{plane}"].address.replace(".18/", ".16/")

    def all_uplinks_carry_it():
        assert len(json.loads(on(f"lab-p{plane}-leaf001", f"ip -json route show {subnet}"))[0]["nexthops"]) == 8

    eventually(all_uplinks_carry_it)


def test_bfd_watches_every_session_and_a_reload_would_change_nothing():
    for name in ("lab-p0-leaf001", "lab-fe-leaf001"):
        eventually(lambda name=name: sessions_are_up(name))
        assert "Lines To" not in on(name, "/usr/lib/frr/frr-reload.py --test /etc/frr/frr.conf")


@pytest.mark.parametrize("spine", ["lab-p0-spine001", pytest.param("lab-p0-spine002", marks=pytest.mark.long)])
def test_traffic_survives_a_spine_that_falls_silent(spine):
    with silenced(spine):
        eventually(lambda: every_rail_reaches_every_other(0))
    eventually(lambda: sessions_are_up(spine))


@pytest.mark.parametrize("leaf", ["lab-fe-leaf001", pytest.param("lab-fe-leaf002", marks=pytest.mark.long)])
def test_traffic_survives_a_frontend_leaf_that_falls_silent(leaf):
    def paths(count):
        route = json.loads(on(GPU, f"ip -json route show {ip_of(CPU, 'lo')}"))
        assert route and len(route[0].get("nexthops", route)) == count
        on(GPU, f"ping -c1 -w1 -M do -s 8972 {ip_of(CPU, 'lo')}")

    with silenced(leaf):
        eventually(lambda: paths(1))
    eventually(lambda: paths(2))


@pytest.mark.long
def test_a_hosts_foreign_prefix_is_refused():
    leaf, port, stolen = "lab-fe-leaf001", ip_of(GPU, "front0"), f"{ip_of(CPU, 'lo')}/32"
    rogue = f"ip prefix-list OWN seq 99 permit {stolen}\nrouter bgp\nno bgp network import-check\nnetwork {stolen}"
    on(GPU, f"vtysh -c 'configure\n{rogue}'")

    def refused():
        neighbor = json.loads(on(leaf, f"vtysh -c 'show bgp ipv4 neighbors {port} json'"))[port]
        assert neighbor["addressFamilyInfo"]["ipv4Unicast"]["acceptedPrefixCounter"] == 1
        sent = on(
            GPU, f"vtysh -c 'show bgp ipv4 neighbors {design().interfaces[GPU]['front0'].gateway} advertised-routes'"
        )
        assert stolen in sent

    try:
        eventually(refused)
        refused()
        assert port not in on(leaf, f"ip route show {stolen}")
    finally:
        on(GPU, "systemctl restart frr")
    eventually(lambda: on(GPU, f"ping -c1 -w1 {ip_of(CPU, 'lo')}"))


def test_a_workload_reaches_neither_a_bmc_nor_a_switchs_login():
    leaf, gateway = "lab-fe-leaf001", design().interfaces[CPU]["front0"].gateway

    def dropped():
        rules = json.loads(on(leaf, "nft --json list chain inet railyard GUARD"))["nftables"]
        return next(rule["rule"]["expr"][2]["counter"]["packets"] for rule in rules if "10.5.0.0" in str(rule))

    before = dropped()
    source = ip_of(CPU, "front0")
    assert on(CPU, f"ping -c2 -i0.2 -W1 -I {source} {ip_of(GPU, 'bmc')} >/dev/null || echo lost") == "lost"
    assert dropped() == before + 2
    assert (
        on(CPU, f"ping -c1 -w2 {gateway} >/dev/null; timeout 2 bash -c '</dev/tcp/{gateway}/22' || echo shut") == "shut"
    )


@pytest.mark.long
def test_check_mode_finds_nothing():
    run = play("switches", "--check")
    assert run.count("changed") == {}
    assert run.count("ok").keys() >= {switch.name for switch in switches()}

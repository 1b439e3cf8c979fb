"""The services host with the real dnsmasq, nginx and chrony, and blank devices behind real relays."""

from contextlib import ExitStack

import pytest

from tests.lab.core import first_boot
from tests.lab.core.common import address, design, ip_of, routers, services_host
from tests.lab.core.first_boot import asking, blank_device, lease_of, mac, port_of
from tests.lab.drivers.driver import eventually, on

SERVICES, HERE, CPU, ROUTER = services_host(), design().services_address, "lab-cpu0001", routers()[0].name
OUTWARD = [name for _, (name, _) in first_boot.cables(3)]


def test_a_node_gets_names_time_and_cached_packages():
    assert on(CPU, "getent hosts lab-gpu0002-bmc").split()[0] == ip_of("lab-gpu0002", "bmc")
    assert "System clock wrong by" in on(CPU, f"chronyd -Q -f /dev/null 'server {HERE} iburst maxsamples 1' 2>&1")
    on(CPU, "cd /tmp; apt-get download busybox-static; rm busybox-static*")
    assert on(SERVICES, "grep -rl 'KEY: /debian/pool/busybox' /var/cache/railyard-mirror")


@pytest.fixture
def providers_resolver():
    """A resolver that knows one name. The services host asks itself first, to know the cluster's names too."""
    options = "--conf-file=/dev/null --no-resolv --no-hosts --keep-in-foreground --pid-file= --bind-interfaces"
    options += " --listen-address=127.0.0.99 --address=/example.org/192.0.2.7"
    settings = "/run/systemd/resolved.conf.d/provider.conf"
    on(
        SERVICES,
        f"""systemd-run --collect --unit=provider dnsmasq {options}
        printf '[Resolve]\\nDNS={HERE} 127.0.0.99\\n' | install -D -m 644 /dev/stdin {settings}
        systemctl restart systemd-resolved""",
    )
    yield
    on(SERVICES, f"systemctl stop provider; rm {settings}; systemctl restart systemd-resolved")


def test_without_dns_servers_other_names_go_to_the_resolver_of_the_services_host(providers_resolver):
    def resolves(device, name):
        assert on(device, f"getent ahostsv4 {name}").split()[0] == "192.0.2.7"

    eventually(lambda: resolves(CPU, "origin.example.org"))
    eventually(lambda: resolves(SERVICES, "another.example.org"))


def test_dnsmasq_and_the_stub_resolver_share_port_53():
    listening = on(SERVICES, "ss --no-header --listening --udp --numeric sport :53").split()
    assert {f"{HERE}:53", "127.0.0.1:53", "127.0.0.53%lo:53"} <= set(listening)
    assert on(SERVICES, "readlink /etc/resolv.conf").endswith("/stub-resolv.conf")


@pytest.fixture(scope="module")
def blank():
    on(SERVICES, "systemctl restart dnsmasq")  # It forgets its leases.
    with first_boot.out_of_band(len(OUTWARD)):
        yield


def has_lease(name, port, device=None):
    own = address(device or name, port)
    assert lease_of(name) == (own.bare, own.gateway)


def test_blank_switches_get_their_addresses_outward(blank, run):
    def first_is_up():
        assert lease_of(OUTWARD[0]) == (address(SERVICES, "mgmt0").gateway, HERE)

    eventually(first_is_up)
    assert [lease_of(name) for name in OUTWARD[1:]] == [None, None]
    run("switches", limit=",".join(OUTWARD[:2]), railyard_roles=["switch"], switch_first_seconds=120)
    for _, (name, port) in first_boot.cables(3)[1:]:
        eventually(lambda: has_lease(name, port))  # noqa: B023


def test_then_a_bmc_gets_the_address_of_its_row_and_a_stranger_none(blank):
    with ExitStack() as stack:
        for name, router, own in (("known", ROUTER, mac(ROUTER, "bmc")), ("stranger", routers()[1].name, None)):
            stack.enter_context(blank_device(name, port_of(router, "bmc"), own))
            stack.enter_context(asking(name, "port"))
        eventually(lambda: has_lease("known", "bmc", ROUTER))
        eventually(lambda: on(SERVICES, "journalctl -u dnsmasq | grep 'DHCPDISCOVER.*no address available'"))
        assert lease_of("stranger") is None

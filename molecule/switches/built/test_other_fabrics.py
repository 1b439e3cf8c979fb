"""What the lab's own fabric does not use: InfiniBand on ibsim with real OpenSM, Spectrum-X hosts, and ZTP."""

import re
import shlex
from collections import defaultdict

import pytest

from plugins.module_utils.hardware import infiniband, rdma_names
from plugins.plugin_utils.reports.cabling import findings, survey
from tests.lab.drivers.driver import eventually, hardware, on, play
from tests.support.helpers import design, render, spec_text, tree

HOST, GPU = "lab-cpu0001", "lab-gpu0001"
INFINIBAND = {"gpu_nodes": 9, "fabric": {"switch": "qm9700"}}
KEYS = {"m_key": "0x1234567890abcdef", "sm_key": "0x2234567890abcdef", "sa_key": "0x3234567890abcdef"}


def bundle(folder, variables="{}", **keys):
    (folder / "group_vars").mkdir()
    (folder / "group_vars/all.yml").write_text(variables)
    (folder / "cluster.yml").write_text(spec_text(**keys))
    done = render(folder / "cluster.yml", folder / "out")
    assert done.returncode == 0, done.stdout
    return lambda device: {f"/{path}": text.decode() for path, text in tree(folder / "out/configs" / device).items()}


def put(name, path, text):
    on(name, f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} > {path}")


def ibsim_network(plan):
    """Plane 0 of the design, with each node named as it would describe itself."""
    ports, cables = plan.spec.fabric.model.ports, defaultdict(list)

    def end(device, port):
        if port in ports:
            return f"MF0;{device}:MQM9700/U1", ports.index(port) + 1
        return f"{device} {rdma_names.of_port(port)}", 1

    for link in (link for link in plan.links if link.plane == 0):
        one, other = end(link.a, link.a_port), end(link.b, link.b_port)
        for near, far in ((one, other), (other, one)):
            cables[near[0]].append(f'[{near[1]}] "{far[0]}"[{far[1]}]\n')
    kinds = {name: f"Switch {len(ports)}" if name.startswith("MF0") else "Hca 1" for name in cables}
    return "\n".join(f'{kinds[name]} "{name}"\n{"".join(lines)}' for name, lines in cables.items())


@pytest.fixture
def simulator():
    on(HOST, "apt-get -qy --no-install-recommends install opensm ibsim-utils infiniband-diags; mkdir -p /run/ib")
    yield
    on(HOST, "systemctl stop 'ib-*'; rm -rf /run/ib /etc/opensm/railyard* /usr/local/sbin/railyard-opensm")
    on(HOST, "systemctl disable --now opensm; systemctl reset-failed")


@pytest.mark.long
def test_two_real_subnet_managers_route_the_designed_plane(tmp_path, simulator):
    plan = design(**INFINIBAND)
    partition = "subnet_manager_partitions: [{name: tenant, pkey: 0x10, members: ['0x100001']}]"
    files = bundle(tmp_path, f"subnet_manager_routing_engine: updn\n{partition}", **INFINIBAND)
    put(HOST, "/run/ib/net", ibsim_network(plan))
    start = "systemd-run --quiet --collect --working-directory=/run/ib"
    on(HOST, f"{start} --unit=ib-sim ibsim --start --no-console /run/ib/net")

    def ask(command, node="t-gpu0003 mlx5_1010"):
        return on(HOST, f"cd /run/ib; SIM_HOST='{node}' timeout 20 ibsim-run {command}")

    def has_a_master():
        assert "priority 14 state 3 SMINFO_MASTER" in ask("sminfo")

    eventually(lambda: ask("ibstat"))
    for node, port in (("t-gpu0001", "rail0p0"), ("t-gpu0005", "rail7p0")):
        for path, text in files(node).items():
            if path.startswith(("/etc/opensm/", "/usr/local/sbin/railyard-opensm")):
                put(HOST, path, re.sub(r"<secret:subnet_manager_(\w+)>", lambda mark: KEYS[mark[1]], text))
        launch = f"ibsim-run sh /usr/local/sbin/railyard-opensm {port} ibsim0"
        on(HOST, f"{start} --unit=ib-{port} --setenv='SIM_HOST={node} {rdma_names.of_port(port)}' {launch}")
        eventually(has_a_master)  # On ibsim, two managers that start at the same moment can stall.

    def settled():
        has_a_master()
        assert "State: Active" in ask("ibstat")
        assert "priority 13 state 2 SMINFO_STANDBY" in ask("sminfo -D 0", "t-gpu0005 mlx5_1070")

    eventually(settled)
    log = on(HOST, "cat /var/log/opensm-rail0p0.log")
    assert "updn tables configured on all switches" in log
    assert len(on(HOST, "cat /run/railyard-opensm/rail0p0.guids").split()) == 2
    assert "0x8010" in ask("smpquery -D pkeys 0", "t-gpu0001 mlx5_1000")

    links = infiniband.links(ask("ibnetdiscover"))
    seen = survey.combine(plan, {"t-gpu0001": {"ports": {}, "infiniband": links}})
    verdict = findings.judge(plan, seen, findings.Limits(9000, 20, 1e-6))
    assert verdict.confirmed == sum(link.plane == 0 for link in plan.links)
    assert {found.kind for found in verdict.findings if "front" not in found.at[1]} == {"slow"}, "ibsim's links are SDR"


@pytest.mark.long
def test_spectrum_x_sets_a_host_up_whole_and_ecmp_takes_it_back():
    def state():
        running = on(GPU, "systemctl list-units --no-legend --state=running 'railyard-spcx@*' | wc -l")
        firmware = hardware(GPU).firmware("0000:23:00.0")["current"]["USER_PROGRAMMABLE_CC"]
        return (
            int(running),
            firmware,
            on(GPU, "cma_roce_tos -d mlx5_1000; grep -o 'NCCL_IB_[AQ][A-Z]*' /etc/nccl.conf"),
        )

    play("site", limit=GPU, railyard_allow_reboot=True, railyard_fabric_profile="spectrum-x", railyard_roce_dscp=24)
    assert state() == (16, 1, "98\nNCCL_IB_ADAPTIVE")
    assert "algo_slot=15,algo_param_index=0 cmd_type=2" in on(
        GPU, "cat /var/lib/simulated/ports/registers-0000:23:00.1"
    )
    play("site", limit=GPU, railyard_allow_reboot=True)
    assert state() == (0, 0, "106\nNCCL_IB_QPS")


def test_dnsmasq_accepts_the_leases_and_the_real_checkers_an_out_of_band_leaf(tmp_path):
    keys = {"fabric": {"switch": "tomahawk5"}}
    files = bundle(tmp_path, 'ztp_macs: {t-p0-leaf001: "02:00:00:00:00:01"}\nswitch_os: linux', **keys)
    on(HOST, "apt-get -qy --no-install-recommends install dnsmasq-base")
    put(HOST, "/run/leases.conf", files("t-svc1")["/etc/dnsmasq.d/railyard-switches.conf"])
    assert "syntax check OK" in on(HOST, "dnsmasq --test --conf-file=/run/leases.conf 2>&1")
    for path, checker in (("/etc/nftables.conf", "nft --check --file"), ("/etc/frr/frr.conf", "vtysh --dryrun -f")):
        put("lab-fe-spine001", "/run/candidate", files("t-oob-leaf001")[path])
        on("lab-fe-spine001", f"{checker} /run/candidate")

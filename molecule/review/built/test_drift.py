"""What people do by hand, as the drift playbook finds it."""

import json
from contextlib import ExitStack

import pytest

from tests.lab.core.common import nodes, switches
from tests.lab.drivers.driver import disk_state, on, play
from tests.support.helpers import tree

CPU, CONTROL, SPINE = DEVICES = "lab-cpu0001", "lab-ctl002", "lab-fe-spine001"
LIMITS = "/etc/security/limits.d/90-railyard.conf"
MARKER = "Pl4ntedM4rker"
EDIT = (f"echo '# by hand' >> {LIMITS}", f"sed -i '$d' {LIMITS}")
BY_HAND = (  # On which device, what, and how it is undone.
    (CPU, *EDIT),
    (CONTROL, *EDIT),
    (CPU, "apt-mark unhold doca-ofed", "apt-mark hold doca-ofed"),
    (CPU, "mlnx_qos -i front0 --pfc 0,0,0,0,0,0,0,0", "mlnx_qos -i front0 --pfc 0,0,0,1,0,0,0,0"),
    (CONTROL, "systemctl stop chrony", "systemctl start chrony"),
    (CPU, "sysctl net.core.somaxconn=128", "sysctl net.core.somaxconn=65535"),
    (CONTROL, "echo 'eve ALL=(ALL) ALL' > /etc/sudoers.d/eve", "rm /etc/sudoers.d/eve"),
    (SPINE, "nft insert rule inet railyard ssh tcp dport 23 accept", "nft --file /etc/nftables.conf"),
    (
        SPINE,
        "vtysh -c configure -c 'ip prefix-list TYPED seq 5 permit 192.0.2.0/24'",
        "vtysh -c configure -c 'no ip prefix-list TYPED'",
    ),
)


def test_drift_is_found_and_grouped_and_nothing_is_changed_or_leaked(tmp_path):
    limit = ",".join(DEVICES)
    assert play("drift", "--skip-tags=bmc", limit=limit).says("3 devices: 3 in order")
    with ExitStack() as undo:
        for name, script, back in BY_HAND:
            on(name, script)
            undo.callback(on, name, back)
        before = list(map(disk_state, DEVICES))
        signed = {"railyard_bgp_authentication": True, "railyard_bgp_password": MARKER}
        run = play("drift", "--skip-tags=bmc", "-vvv", limit=limit, fails=True, railyard_output=str(tmp_path), **signed)
        assert list(map(disk_state, DEVICES)) == before
    report = json.loads((tmp_path / "drift.json").read_bytes())
    assert (run.status, report["unread"]) == (2, [])
    for subject, devices, text in (
        (LIMITS, [CPU, CONTROL], "+# by hand"),
        ("packages", [CPU], "doca-ofed is not held"),
        ("RoCE", [CPU], "front0: the list of lossless priorities is [], not [3]"),
        ("chrony.service", [CONTROL], "does not run"),
        ("what the kernel has from /etc/sysctl.d/90-railyard.conf", [CPU], "net.core.somaxconn is 128, not 65535"),
        ("what the kernel has from /etc/nftables.conf", [SPINE], "+\t\ttcp dport 23 accept"),
        ("/etc/sudoers.d/eve", [CONTROL], "grants rights that are not in the spec"),
        ("FRR's running configuration", [SPINE], "no ip prefix-list TYPED"),
    ):
        (finding,) = (each for each in report["findings"] if each["subject"] == subject)
        assert sorted(finding["devices"]) == devices
        assert text in "\n".join(finding["lines"])
    assert run.says("password <secret:railyard_bgp_password>")
    assert MARKER not in run.log + str(tree(tmp_path))


@pytest.mark.long
def test_the_built_lab_has_no_drift():
    names = [device.name for device in (*nodes(), *switches())]
    assert play("drift", "--skip-tags=bmc", limit=",".join(names)).says(f"{len(names)} devices: {len(names)} in order")

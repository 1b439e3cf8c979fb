"""The files that Ubuntu's nodes and routers get, in the FRR release that Ubuntu has. These tests need no lab."""

import json
import re

import pytest

from plugins.plugin_utils.rendering import role as roles
from tests.lab.core import old_frr
from tests.lab.edge_rig.launch import trial
from tests.lab.edge_rig.table import UNCOVERED, VALID
from tests.support.helpers import design, files_of
from tests.support.review_inputs import EDGE

pytestmark = pytest.mark.long

SIGNED = {"railyard_bgp_authentication": True}
CACHE = "127.0.0.1:3323"
CASES = {  # The spec, the device, its role, and further variables.
    "a node": ({}, "t-gpu0001", "network", {}),
    "a bonded node": ({"frontend": "bonded"}, "t-gpu0001", "network", {}),
    "a member of Kubernetes": ({"scheduler": "kubernetes"}, "t-ctl001", "network", SIGNED),
    "a router": (EDGE, "t-edge1", "edge", SIGNED | {"edge_signed": ["north"], "edge_rpki_caches": [CACHE]}),
    "a router with its own validator": (EDGE, "t-edge2", "edge", {"edge_bfd_ms": 500}),
}
START = f"""
hostname "$(awk '$1 == "hostname" {{ print $2 }}' /etc/frr/frr.conf)"
ip link set lo up
for port in $(awk '$1 == "interface" && $2 != "lo" {{ print $2 }}' /etc/frr/frr.conf); do
    ip link add "$port" up type veth
done
echo '{{"roas": [{{"prefix": "203.0.112.0/23", "maxLength": 23, "asn": 64500}}]}}' > /run/roas.json
stayrtr -cache /run/roas.json -checktime=false -bind {CACHE} -metrics.addr 127.0.0.1:9847 &> /run/stayrtr.log &
sed -n '/forward/p' /etc/sysctl.d/91-railyard-*.conf | sysctl --quiet --load=-
chown -R frr:frr /etc/frr
/usr/lib/frr/frrinit.sh start >&2
"""
# What Railyard's own code makes of the running FRR.
ASK = """
import json, sys
from plugins.module_utils.core import commands
from plugins.module_utils.network import frr
from plugins.module_utils.operations import drift
if sys.argv[1:]:
    commands.wait_until_ok(lambda: [] if frr.rpki_cache() else ["no cache"], 60)
    frr.execute("clear bgp ipv4 unicast * soft in", "clear bgp ipv6 unicast * soft in")
print(json.dumps({
    "version": commands.run(["vtysh", "-c", "show version"]).split()[1],
    "drift": list(drift.PROBES["frr"]({"files": [{"path": "/etc/frr/frr.conf"}]})),
    "sessions": sorted(frr.sessions()),
    "cache": frr.rpki_cache(),
}))
"""


@pytest.fixture
def a_healthy_edge():
    """In place of the fixture that waits for the lab's routers."""


def frr_files(case, **overrides):
    keys, device, role, variables = CASES[case]
    files = files_of(design(**keys), device, role, **variables, **overrides)
    wanted = (path for path in files if path.startswith(("etc/frr/", "etc/sysctl.d/")))
    return {path: re.sub(r"<secret:\S+>", "s3cret", files[path]) for path in wanted}


def checker(role):
    """The command with which the role checks frr.conf before it replaces it."""
    (template,) = (each for each in roles.load(role).templates if each.path.endswith("etc/frr/frr.conf"))
    return " ".join(template.check).replace("%s", "/etc/frr/frr.conf")


def started(folder, files, *, wait_for_cache=False, then="true"):
    ask = "python3 -B - wait" if wait_for_cache else "python3 -B -"
    done = old_frr.run_script(folder, files | {"ask.py": ASK}, f"{START}{then}\n{ask} < /ask.py")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("case", CASES)
def test_the_roles_checker_accepts_the_file(tmp_path, case):
    done = old_frr.run_script(tmp_path, frr_files(case), checker(CASES[case][2]))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("case", CASES)
def test_the_daemons_take_every_line_and_a_reload_would_change_nothing(tmp_path, case):
    files = frr_files(case)
    has_cache = CACHE.replace(":", " ") in files["etc/frr/frr.conf"]
    assert started(tmp_path, files, wait_for_cache=has_cache) == {
        "version": "8.4.4",
        "drift": [],
        "sessions": sorted(re.findall(r"neighbor (\S+) remote-as", files["etc/frr/frr.conf"])),
        "cache": CACHE if has_cache else None,
    }


def test_the_units_second_load_does_no_harm_without_mgmtd(tmp_path):
    unit = files_of(design(), "t-gpu0001", "network")["etc/systemd/system/frr.service.d/railyard.conf"]
    (command,) = re.findall(r"^ExecStartPost=-(.+)", unit, re.MULTILINE)
    ends_in_time = f"{command} >&2 || [ $? != 124 ]"
    found = started(tmp_path, frr_files("a node"), then=ends_in_time)
    assert found["sessions"]
    assert found["drift"] == []


def test_the_checker_rejects_the_file_that_is_meant_for_frr_10(tmp_path):
    done = old_frr.run_script(tmp_path, frr_files("a router", railyard_os="debian-13"), checker("edge"))
    assert done.returncode
    assert "rpki cache tcp" in done.stdout + done.stderr


def test_a_line_that_the_daemons_do_not_show_as_written_is_found(tmp_path):
    files = frr_files("a node")
    files["etc/frr/frr.conf"] = files["etc/frr/frr.conf"].replace("as-path multipath-relax", "as-path multipath")
    assert "bgp bestpath as-path multipath" in str(started(tmp_path, files)["drift"])


def test_forwarding_that_was_switched_off_by_hand_is_found(tmp_path):
    found = started(tmp_path, frr_files("a member of Kubernetes"), then="sysctl --quiet net.ipv4.ip_forward=0")
    assert "ip forwarding" in str(found["drift"])


def test_cold_routers_have_a_way_out_and_take_only_what_their_roas_can_vouch_for(tmp_path):
    assert trial(tmp_path, "cold_start") == {
        "no ROAs": [],
        "an anchor is missing": [VALID],
        "all ROAs": [VALID, UNCOVERED],
    }


def test_no_restart_of_a_cache_or_of_frr_lets_the_invalid_route_in(tmp_path):
    assert trial(tmp_path, "restarts") == [VALID, UNCOVERED]


def test_the_transits_get_a_diverted_prefix_once_no_router_has_the_scrubber(tmp_path):
    assert trial(tmp_path, "diversion") == {"one session": ["scrubber"], "no session": ["north", "south"]}

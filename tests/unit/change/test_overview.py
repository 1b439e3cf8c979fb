"""What a notice tells a manager: the edits, who is drained, whether traffic stops, and the date."""

import json
import re
import shutil
from hashlib import sha256

import pytest

from plugins.plugin_utils.bundle import inputs_record
from plugins.plugin_utils.change import edits, notice
from plugins.plugin_utils.change.approved import Approved
from plugins.plugin_utils.change.presentation import overview
from plugins.plugin_utils.common import output
from plugins.plugin_utils.rendering.role import RenderError
from plugins.plugin_utils.review.configs.overrides import Overrides
from tests.support.planning import DRIVER, SMALL, Site

QUIET = "No node is drained or rebooted. No traffic stops."


def in_state(state):
    return {"pins": [{"device": "t-gpu0002", "state": state}]}


def with_deviation(requirement, **keys):
    return {"deviations": [*SMALL["deviations"], {"number": 9, "requirement": requirement, "reason": "Agreed"}], **keys}


def inputs(site):
    return json.loads(inputs_record.text(site.design, site.roles, Overrides(site.design, site.roles)))


def edits_between(old, new):
    return [tuple(edit) for edit in edits.between(inputs(old), inputs(new), ignored=())]


@pytest.fixture(scope="module")
def plain():
    return Site()


def test_growth_with_a_new_driver(first, plain):
    [old] = {options["gpu_stack_driver_version"] for _, role, options in plain.roles if role.name == "gpu_stack"}
    text = overview.paragraph(Site({"gpu_nodes": 3}, **DRIVER).plan(first))
    assert text.startswith("The cluster goes from 2 to 3 GPU nodes")
    assert "In the spec, gpu_nodes goes from 2 to 3." in text
    assert f"In the variables, gpu_stack_driver_version goes from {old} to 595.91.08 on 2 GPU nodes." in text
    assert "2 GPU nodes (t-gpu[0001-0002]) are drained and rebooted." in text
    assert text.endswith("Notice is given on 2031-02-25, and the earliest date is 2031-03-04 (UTC).")


@pytest.mark.parametrize(
    ("keys", "overrides", "says"),
    [
        ({}, {}, "The design and every device's files are those of the approved bundle"),
        ({}, {"switch_bfd_ms": 500}, QUIET),
        ({}, {"switch_mtu": 9100}, "No node is drained or rebooted. Fabric traffic is interrupted on 2 fabric leaves"),
        ({}, {"nics_virtual_functions": 4}, "are drained and power-cycled. No traffic stops."),
        ({}, {"edge_rpki_caches": ["192.0.2.1:323"]}, "rebooted. Internet traffic fails over between the routers"),
        ({"gpu_nodes": 1}, {}, "1 GPU node (t-gpu0002) is drained and taken out of the cluster."),
        ({"racks": {"max_kw": 20}}, {}, "while they are unplugged."),
        ({"pools": {"bmc": "10.9.0.0/16"}}, {}, "Traffic stops to each device that is renumbered"),
        ({"edge": SMALL["edge"] | {"services": []}}, {}, "Traffic stops to 203.0.112.80 port 80"),
    ],
)
def test_who_is_drained_and_whether_traffic_stops(first, keys, overrides, says):
    assert says in overview.paragraph(Site(keys, **overrides).plan(first))


def test_a_node_goes_into_repair_at_once_and_comes_back_as_a_new_one(first, tmp_path):
    broken = Site(in_state("repair"))
    made = broken.plan(first)
    assert "The state of t-gpu0002 goes from active to repair." in overview.paragraph(made)
    assert (made.record["risk"], made.record["earliest"]) == ("medium", "2031-02-25")
    assert [entry.topic for entry in made.entries if "t-gpu0002" in entry.devices] == ["states"]
    back = Site().plan(broken.render(tmp_path))
    assert f"goes from repair to active. {QUIET}" in overview.paragraph(back)


def test_a_repair_hides_no_other_change_to_its_switches(first):
    made = Site(in_state("repair"), switch_mtu=9100).plan(first)
    leaf = [entry for entry in made.entries if "t-p0-leaf001" in entry.devices and entry.role == "switch"]
    assert [entry.cost.risk for entry in leaf] == ["high"]


def test_making_a_healthy_node_a_spare_takes_the_notice_period(first):
    assert Site(in_state("spare")).plan(first).record["earliest"] == "2031-03-04"


def test_a_new_deviation_from_a_required_item_is_a_high_risk_and_so_is_less_under_it(first, tmp_path):
    smaller = Site(with_deviation("gpu.memory", servers={"gpu": {"memory_gb": 1024}}))
    made = smaller.plan(first)
    assert "The new deviation 9 waives the Required item gpu.memory." in overview.paragraph(made)
    assert made.record["earliest"] == "2031-03-04"
    [entry, *_] = (
        Site(with_deviation("gpu.memory", servers={"gpu": {"memory_gb": 512}})).plan(smaller.render(tmp_path)).entries
    )
    assert (entry.cost.risk, entry.diffs[0].text) == ("high", "-1,024 GB\n+512 GB")


def test_the_items_that_are_no_longer_met_share_a_sentence_and_the_date_stands_once(first):
    made = Site(burn_in_simulated=True).plan(first)
    text = overview.paragraph(made)
    assert "no longer meets 5 Required items: HW-1 (nccl-tests across the cluster, at baseline); HW-2 (ib_" in text
    assert text.count("Required item") == 1
    assert "\n" not in text
    for name in ("change.txt", "change.html"):
        content = notice.contents(made, [])[name]
        assert (content.count(b"2031-03-04"), content.count(b"high-risk")) == (1, 1)


def test_a_lower_pass_mark_is_named_although_it_changes_no_file(first):
    text = overview.paragraph(Site(burn_in_rail_share=0.1).plan(first))
    assert re.match(r"In the variables, burn_in_rail_share goes from 0\.\d+ to 0\.1 on 2 GPU nodes\.", text)


def test_a_diff_under_a_wildcard_names_its_files(first):
    page = notice.contents(Site(railyard_mtu=8000).plan(first), [])["change.html"].decode()
    assert '<p class="diff-of">/etc/systemd/network/05-railyard-front0.network, ' in page


def test_an_edit_has_its_key_both_values_and_its_devices(plain):
    edited = Site({"racks": {"tray_m": 1}, "ntp_servers": ["192.0.2.1"]})
    for _, role, options in edited.roles:
        if role.name == "base" and options["railyard_hostname"] == "t-gpu0002":
            options["base_sysctls"] = options["base_sysctls"] | {"vm.dirty_ratio": 9}
    assert edits_between(plain, edited) == [
        ("spec", "racks.tray_m", "0.5", "1", ()),
        ("spec", "ntp_servers", "not set", '["192.0.2.1"]', ()),
        ("variable", "base_sysctls.vm.dirty_ratio", "not set", "9", ["t-gpu0002"]),
    ]
    assert edits_between(edited, plain)[-1] == (
        "variable",
        "base_sysctls.vm.dirty_ratio",
        "9",
        "not set",
        ["t-gpu0002"],
    )


def test_what_follows_from_the_spec_or_reaches_a_new_node_is_no_edit_of_a_variable():
    assert edits_between(Site(**DRIVER), Site({"gpu_nodes": 3}, **DRIVER)) == [("spec", "gpu_nodes", "2", "3", ())]


def test_a_default_that_a_release_changes_is_named(plain):
    earlier = inputs(plain)
    for group in earlier["variables"]:
        for setting in group["settings"]:
            if setting["name"] == "switch_bfd_ms":
                setting["value"] = 1
    [edit] = edits.between(earlier, inputs(plain), ignored=())
    assert edit[:3] == ("Railyard's default", "switch_bfd_ms", "1")


def test_secrets_and_the_delivered_hardware_stay_out_of_the_record(plain):
    private = {
        "railyard_bgp_password": "not for the bundle",
        "telemetry_webhooks": ["https://example.com/not-for-the-bundle"],
        "railyard_identity": {"serial": "not for the bundle"},
        "ztp_macs": {"t-fe-leaf001": "02:00:00:00:00:01"},
    }
    assert inputs(Site(**private)) == inputs(plain)


@pytest.mark.parametrize(
    ("name", "damage", "says"),
    [
        ("change.json", {"follows": "abc"}, r"change\.json is damaged \(follows is not a list"),
        ("change.json", {"earliest": "soon"}, r"change\.json is damaged"),
        ("inputs.json", {"variables": [{}]}, r"inputs\.json is damaged \(variables\[0\]\.devices is missing"),
    ],
)
def test_a_damaged_record_is_refused_by_name(plain, first, tmp_path, name, damage, says):
    root = shutil.copytree(first.root, tmp_path / "damaged")
    files = plain.files | notice.contents(plain.plan(first), [])
    content = json.dumps(json.loads(files[name]) | damage).encode()
    (root / name).write_bytes(content)
    (root / output.MANIFEST).write_bytes(output.listing({**first.digests, name: sha256(content).hexdigest()}.items()))
    with pytest.raises(RenderError, match=says):
        plain.plan(Approved.open(root))

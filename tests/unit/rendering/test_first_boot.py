"""The order of the out-of-band switches, and host keys."""

import subprocess

import pytest

from plugins.module_utils.system import host_keys
from plugins.plugin_utils.schema.problems import SpecError
from plugins.plugin_utils.variables import groups as variables
from tests.support.helpers import KEY, design


@pytest.mark.parametrize("nodes", [1, 64, 288])
def test_each_out_of_band_switch_is_reached_through_those_before_it(nodes):
    plan = design(gpu_nodes=nodes)
    owners = {address.bare: address.device for address in plan.addresses}
    hosts = {device.name: own for device, own in variables.host_variables(plan)}
    gateways = {own["name"]: own["gateway"] for own in hosts[plan.services_host]["ztp_switches"]}
    built = [plan.services_host]
    for name in (name for name in hosts if "-oob-" in name):
        assert owners[gateways[name]] in built
        built.append(name)
    assert len(built) == 1 + sum(device.role.startswith("oob") for device in plan.devices)


def test_a_new_host_key_replaces_only_that_hosts(tmp_path):
    path, other = tmp_path / "known_hosts", KEY[:-4] + "AAAA"
    path.write_text(f"10.0.0.1 {KEY}\n")
    subprocess.run(["ssh-keygen", "-H", "-f", path], capture_output=True, check=True)
    kept = f"10.0.0.11 {KEY}\n10.* {KEY}\n@cert-authority 10.0.0.1 {KEY}\n"
    path.write_text(f"{path.read_text()}{kept}10.0.0.1 {KEY}\n")
    assert host_keys.replace(path, "10.0.0.1", [other])
    assert path.read_text() == f"{kept}10.0.0.1 {other}\n"
    assert not host_keys.replace(path, "10.0.0.1", [other])


def test_a_pool_without_room_for_setup_links_is_refused_only_for_bare_metal():
    keys = {"gpu_nodes": 64, "pools": {"switch_management": "172.20.0.0/26"}}
    assert sum("switch_first_address" in own for _, own in variables.host_variables(design(**keys))) == 1
    with pytest.raises(SpecError, match="switch_management"):
        design(bare_metal=True, **keys)

"""The changelog's steps from 0.1.0, in their order, on a cluster that 0.1.0 has built."""

import json

import pytest

from plugins.module_utils.bmc import redfish
from plugins.module_utils.bmc.passwords import own_password
from plugins.module_utils.core.errors import NodeError
from plugins.module_utils.telemetry import ended_alerts, events
from tests.lab.core.common import LAB, ip_of, nodes
from tests.lab.drivers import edge_driver
from tests.lab.drivers.driver import boot_id, eventually, on, play
from tests.lab.drivers.health_driver import SERVICES, happened, history, series, tell_alertmanager
from tests.lab.drivers.lifecycle_driver import Training, copy_controller_to_services_host
from tests.lab.drivers.slurm_driver import GPU, LOGIN, OTHER, as_user, is_in, state
from tests.lab.drivers.upgrade_driver import BUNDLE, OLD_BUNDLE, SPEC, build_with_old_release, run, run_old
from tests.lab.fakes import bmc

NODES = [node.name for node in nodes()]


def boots():
    return {name: boot_id(name) for name in NODES}


def rdma_devices(name):
    return on(name, "ls /sys/bus/pci/devices/*/infiniband").split()


def power_state(name, password):
    client = redfish.Bmc(ip_of(name, "bmc"), "admin", password, redfish.trusting(check=False))
    return client.get(bmc.SYSTEM)["PowerState"]


def reaches_the_internet():
    edge_driver.serve("outside", 80)
    assert edge_driver.seen_as() == set(edge_driver.NAT.values())


@pytest.fixture(scope="module")
def training():
    build_with_old_release()
    job = Training(LOGIN)
    eventually(job.steps)
    return job


def test_the_old_release_runs_a_job_and_holds_a_node(training):
    run_old("drain", "--limit", OTHER, railyard_reason="a loose rail", railyard_owner="kim")
    happened(node=OTHER)
    tell_alertmanager("Forgotten", seconds=86400)  # The upgrade restarts Alertmanager, which then forgets it.
    happened(step="opened", note="Forgotten")
    assert "rdma_rail3p1" in rdma_devices(GPU)
    eventually(reaches_the_internet)
    training.goes_on()


def test_the_plan_starts_from_the_old_bundle():
    play("plan", spec=SPEC, railyard_approved=str(OLD_BUNDLE), railyard_output=str(BUNDLE))
    assert json.loads((BUNDLE / "change.json").read_bytes())["risk"] == "high"


def test_the_job_the_hold_and_the_history_outlast_the_steps_before_the_reboots(training):
    booted, recorded = boots(), history()
    run("services")
    run("site", "--skip-tags", "restart")
    run("telemetry")
    run("switches")
    training.goes_on()
    assert boots() == booted
    assert "a loose rail" in state(OTHER)
    assert history()[: len(recorded)] == recorded
    eventually(reaches_the_internet)


def test_each_bmc_gets_a_password_of_its_own(training):
    shared = (LAB / "bmc_password").read_text()
    assert power_state(GPU, shared) == "On"
    run("bmc", limit="nodes")
    assert power_state(GPU, own_password(shared, GPU)) == "On"
    with pytest.raises(NodeError):
        power_state(GPU, shared)
    training.goes_on()


def test_a_hold_of_the_old_release_is_lifted():
    run("resume", limit=OTHER, railyard_owner="kim")
    is_in(OTHER, "idle|")


def test_maintain_reboots_the_nodes_into_the_new_names(training):
    training.end()
    booted = boots()
    run("maintain")
    assert all(boot_id(name) != booted[name] for name in (GPU, OTHER))
    assert "mlx5_1031" in rdma_devices(GPU)
    run("site")
    assert as_user("srun -N2 --gres=gpu:8 hostname | sort").split() == [GPU, OTHER]
    assert as_user(f"sacct -nXj {training.number} -o user") == "ana"


def test_the_services_host_is_backed_up():
    assert run("offsite").count("changed")[SERVICES]
    assert on("outside", "ls /srv/offsite/lab/snapshots")


def test_nothing_is_left_to_change_and_every_device_reports():
    assert run("site").count("changed") == {}
    assert run("telemetry").count("changed") == {}
    assert not series("up == 0")
    eventually(reaches_the_internet)


def test_the_old_releases_incidents_are_resolved_and_no_alert_is_left():
    def all_is_over():
        opened = {event["incident"] for event in history(kind="incident", step="opened")}
        assert {event["incident"] for event in history(kind="incident", step="resolved")} == opened
        firing = {alert["alertname"] for alert in series('ALERTS{alertstate="firing"}')}
        assert firing - {"BmcSilent"} == {"Heartbeat"}

    eventually(all_is_over, ended_alerts.GRACE_SECONDS + 300)


def test_the_hub_would_find_a_lasting_alert_by_its_incidents_key():
    tell_alertmanager("Lasting", seconds=600)
    (opening,) = happened(step="opened", note="Lasting")
    assert opening["key"].removeprefix(events.ALERT_KEY) in ended_alerts.firing()


def test_the_services_host_gets_its_nightly_timer():
    """No run that changes anything follows, since it would meet the reservation of this second controller."""
    on(SERVICES, f"{copy_controller_to_services_host(SPEC)} railyard.cluster.nightly")
    assert on(SERVICES, "systemctl is-active railyard-nightly.timer") == "active"


def test_no_device_has_drifted():
    run("drift", "--skip-tags=bmc")  # The lab's routers have no BMC.

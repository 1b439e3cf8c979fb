"""Faults under each scheduler, with nobody typing a command. The tests follow one another."""

import json

import pytest

from tests.lab.core.common import LAB, design
from tests.lab.drivers.burn_in_driver import GPU, OTHER, holds, log_xid
from tests.lab.drivers.driver import boot_id, eventually, hardware, on, play
from tests.lab.drivers.health_driver import SERVICES, happened, history, is_seen
from tests.lab.drivers.repair_driver import (
    ORDERS,
    QUICK,
    SPARE,
    KubernetesJob,
    SlurmJob,
    change_to_kubernetes,
    has_holds,
    kill_service,
    lose_gpu,
    reaches,
    runs_on,
    steps,
    two_node_job,
)


@pytest.fixture(scope="module", params=[SlurmJob, pytest.param(KubernetesJob, marks=pytest.mark.long)])
def kind(request):
    if request.param is KubernetesJob:
        change_to_kubernetes()
    return request.param


def test_after_xid_79_the_job_runs_on_a_spare_and_the_node_is_back_although_the_service_is_killed(kind):
    with two_node_job(kind) as job:
        lose_gpu(GPU)
        runs_on(job, OTHER, SPARE)
        assert f"Railyard: {GPU} has failed (Xid 79" in job.told()
        reaches(GPU, "reboot")
        kill_service()
        has_holds(GPU)
        has_holds(SPARE, "spare")
        assert job.nodes() == {OTHER, SPARE}
    assert [step for step in steps(GPU) if step != "reboot"] == ["began", "checked", "retest"]
    released = history(kind="release", node=GPU)[-1]
    assert (released["by"], released["text"]) == ("the repair service", "not tested: All-reduce in the leaf group")
    assert [event["step"] for event in history(kind="swap", node=GPU)][-2:] == ["in", "out"]
    with two_node_job(kind) as job:
        assert GPU in job.nodes()


def test_the_statement_has_that_job_and_its_incident(kind, tmp_path):
    on(SERVICES, "systemctl restart railyard-hub")  # It then records its time up to now.
    play("usage", railyard_output=str(tmp_path), spec=kind.spec)
    (path,) = tmp_path.glob("*/statement.json")
    statement = json.loads(path.read_text())
    (hours,) = (
        account["gpu_hours"] for account in statement["usage"]["accounts"] if account["account"] == kind.account
    )
    assert hours > 0
    if kind is SlurmJob:
        assert hours == pytest.approx(SlurmJob.elapsed_gpu_hours(), abs=0.01)
    assert any(f"{GPU} is quarantined: Xid 79" in incident["cause"] for incident in statement["incidents"])
    assert statement["availability"]["delivered_gpu_hours"] > 0


@pytest.mark.long
def test_a_node_under_a_persons_drain_is_left_alone(kind):
    before = (steps(OTHER), boot_id(OTHER))
    kind.drain(OTHER)
    hardware(OTHER).set_faults(["nvlink-down"])
    happened(kind="repair", node=OTHER, step="waiting", reason=f"the scheduler holds it: {kind.own_drain}")
    assert (steps(OTHER), boot_id(OTHER)) == before


@pytest.mark.long
def test_a_fault_that_survives_the_ladder_ends_in_a_work_order(kind):
    on(SERVICES, f"rm -rf {ORDERS}")
    kind.resume(OTHER)
    eventually(lambda: on(SERVICES, f"test -e {ORDERS}/{OTHER}-*/work-order.txt"), 600)
    reaches(OTHER, "work_order")
    assert " ".join(steps(OTHER)) == "began reset_gpu checked reboot checked power_cycle checked work_order"
    order = on(SERVICES, f"cat {ORDERS}/{OTHER}-*/work-order.txt")
    assert "rack {}, unit {}".format(*design().places[OTHER]) in order
    assert "GPU 3 has 17 NVLinks up" in order and "module 4 of the baseboard, serial SIM00023" in order
    on(SERVICES, f"cd {ORDERS}/{OTHER}-*; zgrep -q 'bug report' at-the-fault/nvidia-bug-report.log.gz")
    on(SERVICES, f"cd {ORDERS}/{OTHER}-*; grep -q DCGM at-the-end/dcgm-diag.json; grep -q cleared bmc-events.txt")
    password = (LAB / "bmc_password").read_text()
    on(SERVICES, f"! grep -r {password} /var/lib/railyard-repair /var/log")
    assert "quarantine" in holds(OTHER)


@pytest.mark.long
def test_a_storm_trips_the_breaker_and_stops_the_repairs(kind):
    before = (history(kind="repair", node=SPARE), boot_id(SPARE))
    log_xid(GPU, 119)
    is_seen("railyard_breaker_tripped == 1")
    log_xid(SPARE, 48)
    has_holds(SPARE, "quarantine", "spare")
    status = play("status", limit=f"{OTHER},{SERVICES}", spec=kind.spec)
    assert status.says("The breaker has tripped") and status.says("its repair: work order")
    assert (history(kind="repair", node=SPARE), boot_id(SPARE)) == before
    assert holds(GPU) == {}


@pytest.mark.long
def test_repairs_go_on_after_a_reset_of_the_breaker_and_a_mended_node_is_released(kind, tmp_path):
    before = boot_id(SPARE)
    play("reset_breaker", railyard_note="a drill", spec=kind.spec)
    has_holds(SPARE)
    assert (steps(SPARE), boot_id(SPARE)) == (["began", "reset_gpu", "checked", "retest"], before)
    assert "text" not in history(kind="release", node=SPARE)[-1]  # An idle node was its partner.
    hardware(OTHER).set_faults([])
    assert play("repair", limit=OTHER, fails=True, spec=kind.spec).says("The node has a work order")
    play("release", limit=OTHER, railyard_output=str(tmp_path), spec=kind.spec, **QUICK)
    has_holds(SPARE, "spare")

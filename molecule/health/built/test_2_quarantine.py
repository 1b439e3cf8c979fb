"""From a fault to a release, under the real Slurm. The tests follow one another."""

import json
import re
from datetime import datetime, timedelta

import pytest

from tests.lab.drivers.burn_in_driver import GPU, OTHER, faulty, holds, log_xid
from tests.lab.drivers.driver import eventually, on, reboot
from tests.lab.drivers.health_driver import SERVICES, by_command, happened, history, is_seen, run
from tests.lab.drivers.slurm_driver import PRIMARY, as_user, is_in

QUICK = {"burn_in_tests": ["HW-4"], "railyard_soak_hours": 0.003}


def reason(node):
    return on(PRIMARY, f"sinfo -h -n {node} -o %E | head -1")


def is_out(node, words):
    def drained():
        assert words in holds(node).get("quarantine", "")
        assert words in reason(node)

    eventually(drained)


def is_told(slack, words):
    def told():
        assert any(words in message["text"] and "runbook.md#" in message["text"] for message in slack)

    eventually(told)


@pytest.mark.long
def test_one_burst_of_xid_13_and_a_users_forged_line_take_no_node_out():
    on(GPU, "runuser -u ana -- logger -t kernel 'NVRM: Xid (PCI:0000:1a:00): 79, forged'")
    log_xid(GPU, 13, lines=16)
    log_xid(GPU, 43)
    happened(kind="xid", node=GPU, xid=43)
    assert [event["xid"] for event in history(kind="xid", node=GPU)][-2:] == [13, 43]
    assert holds(GPU) == {}


def test_xid_79_takes_the_node_out_and_an_alert_reaches_slack(slack, tmp_path):
    log_xid(GPU, 79)
    is_out(GPU, "Xid 79")
    is_told(slack, f"{GPU} is quarantined: Xid 79")
    status = by_command(tmp_path, "status", GPU, SERVICES)
    assert (status.returncode, status.stdout.splitlines()[1].split()[:4]) == (3, [GPU, "gpu", "quarantined", "g001"])
    assert re.search(rf"^Incident \d+ on {GPU} .*Xid 79", status.stdout, re.MULTILINE)


def test_a_resumed_node_gets_no_job_and_is_drained_again():
    on(GPU, "systemctl stop railyard-health")
    on(PRIMARY, f"scontrol update NodeName={GPU} State=RESUME")
    is_in(GPU, "idle")
    number = as_user(f"sbatch --parsable -w {GPU} -o /dev/null --wrap 'touch /tmp/ran'")
    is_out(GPU, "Xid 79")
    as_user(f"scancel {number}")
    on(GPU, "! test -e /tmp/ran; systemctl start railyard-health")


@pytest.mark.long
def test_a_quarantine_outlives_a_reboot_and_a_lost_disk():
    on(GPU, "systemctl stop railyard-health; rm -r /var/lib/railyard/drain /var/lib/railyard/health")
    reboot(GPU)
    is_out(GPU, "Xid 79")


def test_release_fails_while_the_fault_lasts_and_leaves_an_administrators_drain(tmp_path):
    on(PRIMARY, f"scontrol update NodeName={GPU} State=DRAIN Reason='ask Kim first'")
    with faulty(GPU, "nvlink-down"):
        assert run("release", limit=GPU, fails=True).says("GPU 3 has 17 NVLinks up")
    with faulty(GPU, "wrong-values"):
        run("release", limit=GPU, fails=True, railyard_output=str(tmp_path), **QUICK | {"burn_in_tests": ["HW-1"]})
    assert "quarantine" in holds(GPU)
    both = QUICK | {"burn_in_tests": ["HW-1", "HW-4"]}
    released = run("release", limit=GPU, fails=True, railyard_output=str(tmp_path), **both)
    assert released.says("The scheduler holds it: ask Kim first")
    on(GPU, "systemctl restart railyard-health")
    log_xid(GPU, 45)
    happened(kind="xid", node=GPU, xid=45)
    assert (holds(GPU), holds(OTHER), reason(GPU)) == ({}, {}, "ask Kim first")
    opened = history(step="opened", key=f"quarantine of {GPU}")[-1]
    assert history(step="resolved", incident=opened["incident"]) == []


def test_a_node_that_slurm_has_marked_down_is_seen_and_resumed():
    on(PRIMARY, f"scontrol update NodeName={GPU} State=DOWN Reason='Node unexpectedly rebooted'")
    is_seen(f'railyard_scheduler_node_down{{node="{GPU}"}}')
    assert run("resume", limit=GPU).says(f"{GPU} takes work.")
    is_in(GPU, "idle")


def test_the_history_has_the_incident_and_the_month(tmp_path):
    opened = happened(step="opened", key=f"quarantine of {GPU}")[-1]
    happened(step="resolved", incident=opened["incident"])
    run("incident", railyard_incident=opened["incident"], railyard_step="postmortem", railyard_note="A riser was loose")
    timeline = run("history", railyard_incident=opened["incident"])
    assert timeline.says("fault Xid 79 on GPU")
    assert timeline.says("postmortem 7.0 d")
    assert happened(step="postmortem", incident=opened["incident"])[-1]["by"].count(", logged in as ") == 1
    month = json.loads(by_command(tmp_path, "history", "--json").stdout)
    hours = month["nodes"][GPU]["hours"]
    span = datetime.fromisoformat(month["end"]) - datetime.fromisoformat(month["start"])
    assert sum(hours.values()) == pytest.approx(span / timedelta(hours=1), abs=0.001)
    # The month ends at the hub's last record of its own time, which may be older than the incident.
    if opened["incident"] in [each["number"] for each in month["incidents"]]:
        assert hours["quarantined"] > 0
    on(SERVICES, "systemctl restart railyard-hub")
    eventually(lambda: on(SERVICES, "grep -q postmortem /var/backups/railyard-history/*.jsonl"))


@pytest.mark.long
def test_the_breaker_trips_and_holds_back_no_fault_that_bypasses_it(slack, tmp_path):
    log_xid(GPU, 119)
    is_out(GPU, "Xid 119")
    log_xid(OTHER, 119)
    is_told(slack, "Too many nodes are out at once")
    assert (holds(OTHER), reason(OTHER)) == ({}, "none")
    with faulty(OTHER, "ecc"):
        is_out(OTHER, "double-bit ECC")
    run("reset_breaker", railyard_note="a drill")
    run("quarantine", limit=GPU, railyard_reason="its losses differ", railyard_corruption=True)
    assert run("release", limit=GPU, fails=True).says("Fix: say why it may return, in railyard_override")
    released = run(
        "release", limit=f"{GPU},{OTHER}", railyard_override="a drill", railyard_output=str(tmp_path), **QUICK
    )
    assert released.says(f"{OTHER} takes work.")
    happened(step="resolved", node=OTHER)
    for node in (GPU, OTHER):
        is_in(node, "idle")
    assert "corruption: a drill" in happened(kind="release", node=GPU)[-1]["reason"]


@pytest.mark.long
def test_a_hung_tool_is_a_fault_and_the_scheduler_hears_of_it_when_it_is_back(tmp_path):
    controllers = (PRIMARY, "lab-ctl002")
    for node in controllers:
        on(node, "systemctl stop slurmctld")
    with faulty(GPU, "hang-nvidia-smi"):
        happened(kind="fault", reason="nvidia-smi hangs")
    for node in controllers:
        on(node, "systemctl start slurmctld")
    is_out(GPU, "nvidia-smi hangs")
    run("release", limit=GPU, railyard_output=str(tmp_path), **QUICK)

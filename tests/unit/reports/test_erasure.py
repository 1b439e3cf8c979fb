"""The certificate of an erasure, and what leaves the switches and the services host."""

import json

from plugins.module_utils.bmc import audit
from plugins.module_utils.core.results import take_steps
from plugins.module_utils.operations import tenant_data
from plugins.plugin_utils.reports import erasure
from tests.support.helpers import design

PLAN = design(gpu_nodes=2, bare_metal=True)
ONE = "t-gpu0001"


def server(fault=None, time="2027-01-01T00:00:00Z", model="M"):
    drive = {"serial": "D1", "model": model, "bytes": 10**12, "method": "m", "level": "purge", "samples": 256}
    drives = {"drives": [drive | {"fault": fault}], "drives_listed_by_bmc": 1}
    return {"time": time, "by": "kim", "serial": "S", "removed": [], "faults": []} | drives


SERVERS = dict.fromkeys(erasure.servers_of(PLAN), server())
OTHERS = {name: {"time": "t", "by": "kim", "removed": ["the logs"], "faults": []} for name in erasure.others_of(PLAN)}
PASSED = erasure.make(PLAN, SERVERS, OTHERS)


def test_it_passes_only_when_it_covers_every_device():
    assert PASSED["verdict"] == "pass"
    assert {*SERVERS, *OTHERS, *PASSED["not_covered"]} == {device.name for device in PLAN.devices}
    assert erasure.make(PLAN, SERVERS, {})["verdict"] == "incomplete"
    assert erasure.make(PLAN, {ONE: server()}, OTHERS)["verdict"] == "incomplete"


def test_one_drive_that_is_not_erased_fails_it():
    certificate = erasure.make(PLAN, SERVERS | {ONE: server("it is stuck")}, OTHERS)
    assert certificate["verdict"] == "fail"
    assert f"{ONE}: The drive D1 is not erased: it is stuck" in erasure.text(certificate)
    assert erasure.make(PLAN, SERVERS | {ONE: server() | {"drives": []}}, OTHERS)["verdict"] == "fail"


def test_a_rerun_keeps_it_and_a_server_that_has_run_since_leaves_it():
    assert erasure.amended(PLAN, PASSED, SERVERS, {}, {}) == PASSED
    standing = {name: own for name, own in SERVERS.items() if name != ONE}
    later = erasure.amended(PLAN, PASSED, standing, {}, {})
    assert (later["verdict"], later["others"], later["not_erased"][0]) == ("incomplete", {}, ONE)


def test_a_failed_attempt_outweighs_an_older_erasure_until_another_one_ends():
    failure = server() | {"drives": [], "faults": ["The BMC gives no answer."]}
    failed = erasure.amended(PLAN, PASSED, SERVERS, {ONE: failure}, {})
    assert failed["verdict"] == erasure.amended(PLAN, failed, SERVERS, {}, {})["verdict"] == "fail"
    assert erasure.amended(PLAN, failed, SERVERS, {ONE: None}, OTHERS) == PASSED


def test_it_says_where_no_bmc_has_confirmed_the_drives():
    certificate = erasure.make(PLAN, SERVERS | {ONE: server() | {"drives_listed_by_bmc": 0}}, OTHERS)
    assert f"goes unnoticed: {ONE}\n" in erasure.text(certificate)


def test_the_last_contracts_certificate_is_kept():
    later = erasure.amended(PLAN, PASSED, {ONE: server(time="2030-01-01T00:00:00Z")}, {}, {})
    assert json.loads(erasure.files(later, PASSED)["2027-01-01/certificate.json"]) == PASSED


def test_a_drives_name_stays_text_in_the_sheet():
    certificate = erasure.make(PLAN, {ONE: server(model="=1+1")}, {})
    assert f"{ONE},D1,'=1+1,1000,m,purge,256,verified" in erasure.files(certificate, None)["drives.csv"]


def test_logs_and_dumps_go_and_the_audit_log_stays(tmp_path, monkeypatch, tool, node):
    tool("journalctl")
    monkeypatch.setattr(tenant_data, "LOGS", tmp_path / "log")
    monkeypatch.setattr(tenant_data, "_DUMPS", [tmp_path / "core"])
    monkeypatch.setattr(audit, "LOG", tmp_path / "log/railyard/audit.jsonl")
    for name in ("log/syslog", "log/frr/frr.log.2.gz", "log/railyard/audit.jsonl", "core/a/bgpd.core", "outside"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("theirs")
    (tmp_path / "log/link").symlink_to(tmp_path / "outside")
    take_steps(tenant_data.steps(is_services_host=False), check_mode=False)
    left = {path.name for path in tmp_path.rglob("*") if path.is_file() and path.read_text() == "theirs"}
    assert left == {"audit.jsonl", "outside", "link"}
    assert (tmp_path / "log/syslog").exists()

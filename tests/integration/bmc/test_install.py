"""The steps `install` and `erase`, on the services host's side. The installer is a list of reports."""

# ruff: noqa: F811
import json
import time
import zipfile
from datetime import timedelta

import pytest

from plugins.module_utils.bmc import install, session
from plugins.module_utils.core.errors import NodeError
from plugins.module_utils.imaging import signing_key, store
from plugins.module_utils.installer import job
from tests.integration.bmc.test_bmc import bench  # noqa: F401
from tests.lab.fakes import bmc

DISC = "http://127.0.0.1/os/installer-1/installer.iso"
WHOLE = ("booted", "erasing", "done")
SECURE_BOOT = f"{bmc.SYSTEM}/SecureBoot"
DB = f"{SECURE_BOOT}/SecureBootDatabases/db"


def stored(name, signed=()):
    def build(folder):
        for file in (store.ARCHIVE, store.SHIM, store.GRUB):
            (folder / file).write_text(file)
        return {
            "checksum_of": store.ARCHIVE,
            "packages": {},
            "signed_modules": list(signed),
            "grub_options": [],
            "kernel_line": "quiet",
        }

    store.add(name, build)


@pytest.fixture
def boot(bench, tool, monkeypatch, tmp_path):
    """Takes a step. The installer reports the steps that it is given."""
    tool("systemctl"), tool("systemd-run")
    for name in ("SERVERS", "ARMED", "PROGRESS"):
        monkeypatch.setattr(install, name, tmp_path / name)
    monkeypatch.setattr(store, "FOLDER", tmp_path / "os")
    install.SERVERS.write_text(json.dumps({"site": {}, "servers": [{"name": "n1"}]}))
    stored("cpu-1"), stored("installer-1"), stored("gpu-1", signed=["nvidia"])
    reported = install._reported

    def report_and_power_off(*arguments):
        bench.machine.on = False
        return reported(*arguments)

    monkeypatch.setattr(install, "_reported", report_and_power_off)

    def run(step, *reports, **given):
        def start():
            armed = install.ARMED / "127.0.0.1"
            bench.offered = {str(path.relative_to(armed)) for path in armed.rglob("*.*")}
            with zipfile.ZipFile(armed / install.JOB) as packed:
                bench.job = json.loads(packed.read(job.FILE))
            install.PROGRESS.write_text("".join(f"{time.time()} 127.0.0.1 /progress/{own}\n" for own in reports))
            bench.machine.resets.append(bench.pages[bmc.DRIVE]["Image"] or "network")
            bench.machine.on = True

        bench.machine.boot_installer = start
        bench.last = bench.take(step, **{"identity": {"serial": "S1", "mac": "02:00:00:00:00:01"}} | given)
        return bench.last

    return run


@pytest.fixture
def installer(boot):
    return lambda *reports, **given: boot("install", *reports, **given)["installs"]


@pytest.mark.parametrize(("way", "source"), [("network", "network"), ("media", DISC)])
def test_a_blank_server_is_installed_once(bench, installer, way, source):
    bench.machine.on = False
    assert installer("booted", "erasing", "done", install_by=way)
    assert (bench.machine.resets, bench.pages[bmc.DRIVE]["Inserted"]) == ([source, "on"], False)
    assert not bench.job["may_erase"]
    bench.machine.on = False
    assert not installer("booted", "erasing", "done")
    assert list(install.ARMED.iterdir()) == []


@pytest.mark.parametrize("asked", [{}, {"install_by": "media"}, {"reinstall": True}, {"replacing": True}])
@pytest.mark.parametrize(("serial", "says"), [("", "has no serial for n1"), ("0123456789", "is a placeholder")])
def test_a_server_that_cannot_be_identified_is_not_touched(bench, installer, asked, serial, says):
    bench.machine.on = False
    bench.pages[bmc.SYSTEM]["SerialNumber"] = serial
    with pytest.raises(NodeError, match=says):
        installer("booted", "erasing", "done", identity={"serial": serial, "mac": "02:00:00:00:00:01"}, **asked)
    assert bench.machine.resets == []


def test_the_installer_is_armed_for_the_bmcs_own_server_alone(bench, installer):
    bench.machine.on = False
    with pytest.raises(NodeError, match="correct the MAC in the sheet"):
        installer("another-server")
    assert (bench.job["serials"], bench.job["uuids"]) == (["S1"], [])


def test_a_running_server_is_erased_only_when_asked_and_drained(bench, installer):
    assert not installer()
    with pytest.raises(NodeError, match="cannot log in to drain"):
        installer(reinstall=True)
    assert bench.machine.resets == []
    assert installer("booted", "erasing", "done", reinstall=True, drained=True)
    assert bench.job["may_erase"]


def test_a_server_that_was_seen_to_run_keeps_its_system_when_it_is_off_and_its_row_changes(bench, installer):
    bench.take("power", power="off", drained=True)
    assert not installer(identity={"serial": "S1", "mac": "02:00:00:00:00:09"})
    assert bench.take("update", bios={"Cores": 4})["warnings"]
    assert bench.machine.resets == ["shut down"]


@pytest.mark.parametrize("logs_in", [False, True])
def test_an_install_that_was_cut_off_is_finished_with_its_holds_unless_the_server_runs(bench, installer, logs_in):
    with pytest.raises(NodeError, match="has not finished"):
        installer("booted", "erasing", reinstall=True, drained=True, holds=[{"owner": "ana"}])
    assert installer("booted", "erasing", "done", logs_in=logs_in) != logs_in
    assert (bench.last["fresh"], bench.last["holds"]) == (True, [{"owner": "ana"}])
    bench.take("settle")
    assert not installer()
    assert (bench.last["fresh"], bench.last["holds"]) == (False, [])


@pytest.mark.parametrize(
    ("reports", "says"),
    [
        ((), "not asked for the installer"),
        (("booted", "disk-holds-data"), "holds data"),
        (("booted", "image-is-damaged"), "recorded checksum"),
        (("booted", "erasing", f"failed/{job.packed('No space left')}"), "has failed: No space left"),
    ],
)
def test_an_install_that_fails_says_why_and_disarms(bench, installer, reports, says):
    bench.machine.on = False
    with pytest.raises(NodeError, match=says):
        installer(*reports)
    assert list(install.ARMED.iterdir()) == []


def test_a_server_that_boots_from_a_disc_gets_no_boot_loader_from_the_network(bench, installer):
    bench.machine.on = False
    installer(*WHOLE, install_by="media")
    assert bench.offered == {"job.pyz"}
    installer(*WHOLE, reinstall=True, drained=True)
    assert bench.offered == {"job.pyz", "shimx64.efi", "grubx64.efi", "grub/grub.cfg"}


def switch_secure_boot_on(bench, monkeypatch, *, can_enrol):
    """Returns the certificates that the BMC is sent."""
    bench.machine.on = False
    bench.pages[bmc.SYSTEM]["SecureBoot"] = {"@odata.id": SECURE_BOOT}
    bench.pages[SECURE_BOOT] = {"SecureBootEnable": True}
    sent = []
    if can_enrol:
        databases = DB.rpartition("/")[0]
        bench.pages[SECURE_BOOT]["SecureBootDatabases"] = {"@odata.id": databases}
        bench.pages[databases] = {"Members": [{"@odata.id": f"{DB}x"}, {"@odata.id": DB}]}
        bench.pages[DB] = {"Certificates": {"@odata.id": f"{DB}/Certificates"}}
        bench.pages[f"{DB}/Certificates"] = {"Members": []}
        post = bench.redfish.post

        def take_certificate(path, body, headers):
            if path != f"{DB}/Certificates":
                return post(path, body, headers)
            sent.append(json.loads(body)["CertificateString"])
            return 204, None

        monkeypatch.setattr(bench.redfish, "post", take_certificate)
    return sent


def test_the_key_is_enrolled_once_and_never_in_check_mode(bench, installer, monkeypatch):
    sent = switch_secure_boot_on(bench, monkeypatch, can_enrol=True)
    installer(image="gpu-1", check_mode=True)
    assert (sent, signing_key.certificate()) == ([], None)
    installer(*WHOLE, image="gpu-1")
    assert not bench.take("configure", drained=True)["actions"].count("enrol the cluster's key for kernel modules")
    assert sent == [signing_key.certificate()]
    assert "PRIVATE" not in sent[0]


@pytest.mark.parametrize(
    ("given", "says"),
    [({"image": "gpu-1"}, "bmc_key_is_enrolled"), ({"needs_raw_pci": ["setpci is needed"]}, "setpci is needed")],
)
def test_what_cannot_work_under_secure_boot_is_refused_before_the_server_starts(
    bench, installer, monkeypatch, given, says
):
    switch_secure_boot_on(bench, monkeypatch, can_enrol=False)
    with pytest.raises(NodeError, match=says):
        installer(*WHOLE, **given)
    assert bench.machine.resets == []
    bench.pages[SECURE_BOOT]["SecureBootEnable"] = False
    assert installer(*WHOLE, **given)


@pytest.mark.parametrize("given", [{"image": "gpu-1", "key_is_enrolled": True}, {"image": "cpu-1"}])
def test_a_bmc_that_cannot_enrol_is_no_obstacle_without_need(bench, installer, monkeypatch, given):
    switch_secure_boot_on(bench, monkeypatch, can_enrol=False)
    assert installer(*WHOLE, **given)


def erased(serial, fault=None):
    drive = {"serial": serial, "model": "M", "bytes": 1, "method": "m", "level": "purge", "samples": 9, "fault": fault}
    return f"drive/{job.packed(drive)}"


@pytest.fixture
def erase(boot):
    return lambda *drives, **given: boot("erase", "booted", "erasing", *drives, "done", **{"drained": True} | given)


def test_a_running_server_is_not_erased_undrained_or_in_check_mode(bench, erase):
    with pytest.raises(NodeError, match="cannot log in to drain"):
        erase(drained=False)
    assert erase(check_mode=True)["changed"]
    assert (bench.machine.resets, session.erasures()) == ([], {})


def test_an_erasure_stands_until_the_server_is_switched_on(bench, erase):
    assert job.is_clean(erase(erased("A"))["erasure"])
    assert (bench.job["task"], bench.machine.on) == ("erase", False)
    assert not erase()["changed"]
    assert list(session.erasures()) == ["n1"]
    bench.take("power", power="on")
    assert session.erasures() == {}


def test_nor_does_it_outlast_a_start_by_someone_else_or_two_weeks(bench, erase, monkeypatch):
    erase(erased("A"))
    bench.machine.on = True
    bench.take("read")
    bench.machine.on = False
    assert erase(erased("A"))["changed"]
    monkeypatch.setattr(job, "_STANDS_FOR", timedelta())
    assert session.erasures() == {}
    assert erase(erased("A"))["changed"]


def test_an_erased_server_can_be_installed_for_the_next_customer(bench, erase, installer):
    erase(erased("A"))
    assert installer(*WHOLE)
    assert session.erasures() == {}


@pytest.mark.parametrize("drives", [(), (erased("A"), erased("B", "it is stuck"))])
def test_an_erasure_with_a_fault_is_not_clean_and_is_tried_again(erase, drives):
    assert not job.is_clean(erase(*drives)["erasure"])
    assert job.is_clean(erase(erased("A"), erased("B"))["erasure"])


def test_a_drive_that_only_the_bmc_sees_fails_the_erasure(bench, erase):
    storage = f"{bmc.SYSTEM}/Storage"
    bench.pages[bmc.SYSTEM]["Storage"] = {"@odata.id": storage}
    bench.pages[storage] = {"Members": [{"@odata.id": f"{storage}/1"}]}
    bench.pages[f"{storage}/1"] = {"Drives": [{"@odata.id": f"{storage}/1/{name}"} for name in "aB"]}
    bench.pages |= {f"{storage}/1/{name}": {"Name": f"Bay {name}", "SerialNumber": f" {name} "} for name in "aB"}
    (fault,) = erase(erased("A"))["erasure"]["faults"]
    assert "the drive B (Bay B), which the installer did not see" in fault


def test_the_customers_account_and_logs_leave_the_bmc(bench, erase):
    accounts = bmc.ACCOUNT.rpartition("/")[0]
    for number, name in ((3, "theirs"), (4, "vendor")):
        bench.pages[f"{accounts}/{number}"] = {"@odata.id": f"{accounts}/{number}", "UserName": name, "Enabled": True}
        bench.pages[accounts]["Members"].append({"@odata.id": f"{accounts}/{number}"})
    bench.pages[bmc.LOG]["Actions"] = {"#LogService.ClearLog": {"target": f"{bmc.LOG}/Clear"}}
    bench.pages[f"{bmc.LOG}/Entries"]["Members"] = [{"Id": "1", "Message": "theirs logged in"}]

    erasure = erase(erased("A"), kept_accounts=["vendor"])["erasure"]
    assert (erasure["removed"], erasure["faults"]) == (
        ["the account theirs of the BMC", "the log Audit of the BMC"],
        [],
    )
    assert [bench.pages[f"{accounts}/{number}"]["Enabled"] for number in (3, 4)] == [False, True]
    assert bench.pages[f"{bmc.LOG}/Entries"]["Members"] == []

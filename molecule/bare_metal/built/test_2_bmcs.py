import json

from plugins.module_utils.bmc import redfish
from plugins.module_utils.bmc.passwords import own_password
from tests.lab.core import first_boot
from tests.lab.core.common import LAB, ip_of, services_host
from tests.lab.drivers.driver import boot_id, capture, on
from tests.lab.fakes import bmc

SERVICES, CPU, ROUTER = services_host(), "lab-cpu0001", "lab-edge1"
WANTED = {"bmc_bios": {"VTdSupport": "Enable"}, "bmc_tries": 1, "bmc_timeout": 20}


def client(address, password):
    return redfish.Bmc(address, "admin", password, redfish.trusting(check=False))


def page(path):
    """Only after `bmc`, which puts the BMC's own password in place of the lab's."""
    return client(ip_of(CPU, "bmc"), own_password((LAB / "bmc_password").read_text(), CPU)).get(path)


def test_a_dead_bmc_stops_no_other_and_nothing_restarts_unasked(run):
    """The lab's routers have no BMC."""
    before = boot_id(CPU)
    done = run("bmc", limit=f"{CPU},{ROUTER}", fails=True, **WANTED)
    assert (done.count("failed"), done.count("changed")) == ({ROUTER: 1}, {CPU: 1})
    assert done.says("VTdSupport is not in effect")
    assert page(bmc.PROTOCOLS)["NTP"]["NTPServers"] == [ip_of(SERVICES, "mgmt0")]
    assert boot_id(CPU) == before


def test_an_update_drains_cycles_and_resumes_and_is_audited(run):
    on(SERVICES, "echo CX8=40.47.1 > /var/www/html/images/cx8.bin")
    baseline = [{"component": "CX8*", "version": "40.47.1", "image": "cx8.bin"}]
    before = boot_id(CPU)
    done = run("bmc", "-vvv", limit=CPU, bmc_update=True, bmc_firmware=baseline, railyard_owner="kim", **WANTED)
    assert boot_id(CPU) != before
    assert page(bmc.BIOS)["Attributes"]["VTdSupport"] == "Enable"
    assert page(f"{bmc.UPDATES}/FirmwareInventory/CX8_1")["Version"] == "40.47.1"
    assert json.loads(on(CPU, "cat /var/lib/railyard/drain/holds.json"))["holds"] == []
    log = [json.loads(line) for line in on(SERVICES, "cat /var/log/railyard/audit.jsonl").splitlines()]
    assert [line["body"] for line in log if line.get("path") == bmc.RESET and line["by"] == "kim"] == [
        {"ResetType": "GracefulShutdown"},
        {"ResetType": "On"},
    ]
    secret = (LAB / "bmc_password").read_text()
    assert [text for text in (secret, own_password(secret, CPU)) if text in done.log + str(log)] == []


def test_a_node_stays_drained_while_it_is_off(run):
    run("power", limit=CPU, railyard_power="off")
    assert page(bmc.SYSTEM)["PowerState"] == "Off"
    assert run("power", limit=CPU, railyard_power="off").count("changed") == {}
    run("power", limit=CPU, railyard_power="on")
    assert json.loads(on(CPU, "cat /var/lib/railyard/drain/holds.json"))["holds"] == []


def test_capture_reads_a_bmc_through_the_services_host(tmp_path):
    assert {"BMC maker", "BMC firmware", "BMC virtual media"} <= capture(tmp_path, first_boot.SPEC, CPU)

"""One server under QEMU with Secure Boot on, from blank drives to a system and back. The tests build on each other."""

import json
import mmap
import re
from contextlib import contextmanager

import pytest

from plugins.module_utils.bmc.boot import boot_once
from plugins.plugin_utils.reports import erasure
from tests.lab.core.common import LAB, design
from tests.lab.drivers.driver import eventually, on
from tests.lab.drivers.install_driver import (
    MEBIBYTES,
    SERVER,
    SERVICES,
    STAGES,
    blank_server,
    drive,
    inside,
    install,
    is_off,
    run,
    system,
)
from tests.lab.services import image_mirror

LEAF = "lab-fe-leaf001"
MARKER = b"The customer's thesis, 7f3a9c."


@pytest.fixture(scope="module", autouse=True)
def server():
    with blank_server():
        yield


@pytest.fixture(scope="module")
def image():
    """Its folder on the services host."""
    return "/var/www/html/os/" + re.search(rf"{SERVER}: (cpu-\w+)", run("images", "-v").log)[1]


def written(serial):
    """How many blocks of the drive are in use."""
    return drive(serial).stat().st_blocks


def has_marker(serial):
    with open(drive(serial), "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return content.find(MARKER) != -1


@contextmanager
def forgotten():
    """The services host no longer knows that the server has a system."""
    record = f"/var/lib/railyard/bmc/{SERVER}.json"
    on(SERVICES, f"mv {record} {record}.aside")
    try:
        yield
    finally:
        on(SERVICES, f"mv {record}.aside {record}")


def test_an_image_is_built_once_and_holds_no_secret_and_no_identity(image):
    assert run("images").count("changed") == {}
    paths = on(SERVICES, f"tar --list --file {image}/image.tar.zst").splitlines()
    assert {"./usr/sbin/sshd", "./usr/lib/frr/bgpd", "./usr/bin/mlxconfig"} <= set(paths)
    own = ("ssh_host_", "etc/machine-id", "etc/hostname", "key.pem", "mok.key", "railyard-build", "authorized_keys/")
    assert [path for path in paths if path.count("/") < 5 and any(part in path for part in own)] == []


@pytest.mark.long
def test_a_damaged_image_is_refused_before_a_disk_is_touched(image):
    on(SERVICES, f"echo >> {image}/image.tar.zst")
    try:
        assert install(fails=True).says("The image does not have its recorded checksum")
    finally:
        on(SERVICES, f"truncate --size=-1 {image}/image.tar.zst")
    assert list(map(written, MEBIBYTES)) == [0] * len(MEBIBYTES)


def test_a_blank_server_comes_up_mirrored_under_secure_boot_with_nothing_left_to_install(image):
    skipped = ",".join(stage for stage in STAGES if stage != "sources")
    done = run("install", f"--skip-tags={skipped}", "-v")
    assert done.says(f"- '{SERVER}: 1 signing key'"), "and no package"
    state = inside(
        "mokutil --sb-state; cat /sys/kernel/security/lockdown /proc/mdstat /etc/railyard/image.json; hostname"
    )
    assert "SecureBoot enabled" in state and "[integrity]" in state
    assert (state.count("[UU]"), state.split()[-1]) == (2, SERVER)
    assert json.loads(on(SERVICES, f"cat {image}/record.json"))["sha256"] in state
    assert (written("DATA3"), written("SATA4")) == (0, 0)


@pytest.mark.long
def test_site_installs_no_package_and_the_record_names_the_image(image, tmp_path):
    log = inside("wc -l < /var/log/dpkg.log || true")
    run("site", "--tags=base")
    assert " install " not in inside(f"tail -n +{int(log or 0) + 1} /var/log/dpkg.log || true")
    run("as_built", limit=f"{SERVER},{SERVICES}", railyard_output=str(tmp_path))
    stored = json.loads(on(SERVICES, f"cat {image}/record.json"))
    assert f"{stored['id']},{stored['sha256']},frr,{stored['packages']['frr']}" in (tmp_path / "images.csv").read_text()
    assert f"{SERVER},image,system,,{stored['id']},{stored['sha256']}" in (tmp_path / "parts.csv").read_text()


@pytest.mark.long
def test_a_reinstall_keeps_the_scratch_and_loads_a_module_that_dkms_has_signed():
    data = "/dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_DATA3"
    inside(f"mdadm --create /dev/md/railyard-scratch --run --force --level=0 --raid-devices=1 --homehost=any {data}")
    image_mirror.offer_compilers()
    on(SERVICES, "rm -r /var/cache/railyard-mirror/*")
    more = {"base_packages": [image_mirror.DKMS_MODULE], "railyard_reinstall": True, "railyard_undrained": True}
    install(**more)
    assert inside("modprobe acpi_call; modinfo --field=signer acpi_call") == "Railyard module signing"
    assert "railyard-scratch" in inside(f"mdadm --examine {data}")


@pytest.mark.long
def test_it_boots_without_its_first_disk_also_after_a_stray_network_boot():
    system().power_off(300)
    aside = drive("BOOT1").rename(drive("BOOT1").with_suffix(".aside"))
    try:
        boot_once(system(), "Pxe")
        system().power_on()
        state = eventually(lambda: inside("mokutil --sb-state; cat /proc/mdstat /sys/block/md*/md/degraded"), 900)
        system().power_off(300)
    finally:
        aside.rename(drive("BOOT1"))
    assert "SecureBoot enabled" in state
    assert (state.count("[2/1]"), state.split()[-2:]) == (2, ["1", "1"])


@pytest.mark.long
def test_a_disk_with_a_system_is_refused_also_from_a_virtual_cd():
    system().power_off(0)
    before = drive("BOOT2").stat().st_mtime_ns
    with forgotten():
        assert install(fails=True, bmc_install_by="media").says("The boot disk has a system, so it was not touched")
    assert drive("BOOT2").stat().st_mtime_ns == before


@pytest.mark.long
def test_erase_leaves_no_trace_and_certifies_each_drive(tmp_path):
    system().power_off(0)
    for serial, size in MEBIBYTES.items():
        with open(drive(serial), "r+b") as file:
            file.seek((size << 20) // 3)
            file.write(MARKER)
    assert all(map(has_marker, MEBIBYTES))
    handover = LAB / "lab-handover.json"
    handover.write_text(json.dumps({"format": 1, "nodes": {SERVER: {"customer_runs": True}}}))
    options = {"railyard_output": str(tmp_path), "limit": f"{SERVER},{SERVICES}"}

    assert run("erase", **options).says("stay as they are until every server is erased")
    assert not any(map(has_marker, MEBIBYTES))
    is_off()
    certificate = json.loads((tmp_path / "certificate.json").read_bytes())
    drives = {each["serial"]: (each["method"], each["fault"]) for each in certificate["servers"][SERVER]["drives"]}
    assert drives == {
        serial: ("overwrite with zeros" if "SATA" in serial else "NVMe format, user data erase", None)
        for serial in MEBIBYTES
    }
    assert (certificate["verdict"], handover.exists()) == ("incomplete", False)
    assert run("erase", **options).count("changed") == {}


@pytest.mark.long
def test_the_switches_and_the_services_host_follow_once_every_server_is_erased(tmp_path):
    """The other servers are containers, so they get copies of the guest's record."""
    records = "/var/lib/railyard/bmc"
    for name in set(erasure.servers_of(design())) - {SERVER}:
        on(SERVICES, f"cp {records}/{SERVER}.json {records}/{name}.json")
    for name in (SERVICES, LEAF):
        on(name, "logger theirs; echo theirs | tee /var/log/old.log.1 > /var/log/current.log")

    run("erase", limit=f"{SERVICES},{LEAF}", railyard_output=str(tmp_path))
    for name in (SERVICES, LEAF):
        assert on(name, "grep -rlx theirs /var/log || journalctl --output=cat | grep -x theirs || true") == ""
    assert '"erase"' in on(SERVICES, "cat /var/log/railyard/audit.jsonl")
    certificate = json.loads((tmp_path / "certificate.json").read_bytes())
    assert {name: own["faults"] for name, own in certificate["others"].items()} == {SERVICES: [], LEAF: []}

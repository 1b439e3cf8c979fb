"""What the installer decides before it touches a disk. The `install` scenario runs all of it."""

import subprocess
from hashlib import sha256

import pytest

from plugins.module_utils.core import commands
from plugins.module_utils.installer import block_devices, boot_disks, job, main, new_system
from plugins.module_utils.installer.job import RefusalError

SERVER = {"boot_gb": 2000, "boot_model": "*"}


def give_data(path):
    commands.run(["mkswap", str(path)])


@pytest.fixture
def give_system(monkeypatch):
    """blkid's answer for an EFI partition, which takes a kernel's partition device."""
    with_system = set()
    run = commands.run_unchecked

    def answer(argv, *more):
        if argv[-1] in with_system:
            return subprocess.CompletedProcess(argv, 0, "ID_PART_ENTRY_TYPE=c12a7328-f81f-11d2-ba4b-00a0c93ec93b\n", "")
        return run(argv, *more)

    def give(path):
        partition = block_devices.BLOCK / path.name / f"{path.name}p1"
        partition.mkdir()
        (partition / "partition").touch()
        with_system.add(f"{path}p1")

    monkeypatch.setattr(commands, "run_unchecked", answer)
    return give


def chosen(may_erase=False, **rule):
    try:
        return boot_disks.choose(SERVER | rule, 100, may_erase=may_erase).names
    except RefusalError as refusal:
        return str(refusal)


def test_the_two_smallest_fixed_disks_that_fit_are_mirrored(disk):
    disk("nvme0n1", 1920, "Data"), disk("nvme1n1"), disk("nvme2n1"), disk("nvme3n1", 3840, "Large")
    disk("sda", 32), disk("sdb", 128, bus="usb1"), disk("sdc", 128, removable=1)
    assert chosen() == ["nvme1n1", "nvme2n1"]
    assert chosen(boot_model="Da*") == ["nvme0n1"]
    assert chosen(boot_model="Large") == job.NO_DISK


@pytest.mark.parametrize("may_erase", [False, True])
def test_a_disk_with_data_is_never_taken(disk, may_erase):
    give_data(disk("nvme0n1"))
    assert chosen(may_erase) == job.HAS_DATA
    disk("nvme1n1")
    choice = boot_disks.choose(SERVER, 100, may_erase=may_erase)
    assert choice.names == ["nvme1n1"]
    assert "NVME0N1, holds data" in choice.warnings[0]


def test_a_disk_that_cannot_be_read_counts_as_one_with_data(disk):
    disk("nvme0n1").unlink()
    assert chosen() == job.HAS_DATA


def test_a_system_on_either_boot_disk_is_erased_only_when_asked(disk, give_system):
    disk("nvme0n1")
    give_system(disk("nvme1n1"))
    assert chosen() == job.HAS_SYSTEM
    assert chosen(may_erase=True) == ["nvme1n1", "nvme0n1"]


@pytest.fixture
def run(disk, tmp_path, monkeypatch):
    """Runs a job on the server S1, and returns the steps that it reports. Writing the system is one of them."""
    disk("nvme0n1")
    steps = []
    monkeypatch.setattr(main, "DMI", tmp_path)
    monkeypatch.setattr(main, "report", lambda given, step, details=None: steps.append(step))
    monkeypatch.setattr(new_system, "ARCHIVE", tmp_path / "fetched")
    monkeypatch.setattr(new_system, "write", lambda *_: steps.append("written"))
    (tmp_path / "product_serial").write_text("S1 \n")
    (tmp_path / "product_uuid").write_text("AB-CD\n")
    (tmp_path / "image").write_text("whole")
    image = {"url": (tmp_path / "image").as_uri(), "sha256": sha256(b"whole").hexdigest()}
    given = {"task": "install", "serials": ["S1"], "uuids": [], "server": SERVER, "site": {"least_gb": 100}}

    def run_job(**changes):
        main.run(given | {"image": image, "may_erase": False} | changes, "02:00:00:00:00:01")
        return steps

    return run_job


@pytest.mark.parametrize("known_by", [{}, {"serials": [], "uuids": ["ab-cd"]}])
def test_the_right_server_is_installed(run, known_by):
    assert run(**known_by) == ["booted", "erasing", "written", "done"]


@pytest.mark.parametrize("task", ["install", "erase"])
def test_another_server_is_left_alone(run, task):
    assert run(task=task, serials=["S2"], uuids=["ef-01"]) == [job.STRANGER]


def test_an_image_that_is_damaged_or_absent_is_never_written(run, tmp_path):
    (tmp_path / "image").write_text("whol")
    assert run() == ["booted", job.DAMAGED]
    (tmp_path / "image").unlink()
    assert run()[2:] == ["booted", job.FAILED]

"""How a drive is erased and verified. The drives' answers follow the NVMe specification, hdparm and sg3_utils."""

import os
from functools import partial

import pytest

from plugins.module_utils.installer import erase_methods, erasure
from plugins.module_utils.installer.erase_methods import Method

SIZE = 4 << 20


def erased(path, action):
    methods = [Method("a method", "purge", action)]
    return erasure.erase(erasure.Drive("S", "M", {path: SIZE}, partial(iter, methods)))


@pytest.mark.parametrize("afterwards", [bytes, os.urandom])
def test_zeros_and_noise_both_pass_and_leave_a_drive_that_looks_blank(disk, afterwards):
    path = disk("sda")
    result = erased(path, lambda: path.write_bytes(afterwards(SIZE)))
    assert (result["fault"], result["method"], result["samples"] > 200) == (None, "a method", True)
    assert not any(path.read_bytes()[:4096] + path.read_bytes()[-4096:])


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_drive_that_only_claims_to_be_erased_fails(disk, share):
    path = disk("sda")
    done = int(SIZE * share)
    result = erased(path, lambda: path.write_bytes(bytes(done) + path.read_bytes()[done:]))
    assert "samples of sda are unchanged" in result["fault"]


def test_a_drive_that_cannot_be_read_is_not_verified(tmp_path):
    assert "was not verified" in erased(tmp_path / "dead", lambda: None)["fault"]


@pytest.fixture
def nvme(tool, tmp_path, disk):
    """A drive with these fields in its Identify Controller structure. Returns it, and the commands that erase."""

    def make(sanicap=0, oacs=0, fna=0, unallocated=0, sstat=1, namespaces=1):
        identity = bytearray(4096)
        identity[328], identity[256], identity[524], identity[300] = sanicap, oacs, fna, unallocated
        (tmp_path / "id-ctrl").write_bytes(identity)
        (tmp_path / "sanitize-log").write_bytes(bytes([255, 255, sstat, 1]))
        (tmp_path / "list-ns").write_text("".join(f"[{index:4}]:{index + 1:#x}\n" for index in range(namespaces)))
        wipe = f"head -c {SIZE} /dev/zero > {path}"
        tool("nvme", f'if [ -e "{tmp_path}/$1" ]; then cat "{tmp_path}/$1"; else {wipe}; fi')
        tool("blkdiscard", wipe)
        return erasure.Drive("S", "M", {path: SIZE}, partial(erase_methods.of_nvme, "nvme0", [path]))

    path = disk("nvme0n1")
    return make


@pytest.mark.parametrize(
    ("fields", "command", "level"),
    [
        ({"sanicap": 0b111, "oacs": 2, "fna": 4}, "sanitize nvme0 --sanact=4", "purge"),
        ({"sanicap": 0b110, "oacs": 2, "fna": 4}, "sanitize nvme0 --sanact=2", "purge"),
        ({"sanicap": 0b100, "unallocated": 1}, "sanitize nvme0 --sanact=3 --owpass=1", "purge"),
        ({"oacs": 0b1010, "fna": 4}, "--ses=2", "purge"),
        ({"oacs": 2, "fna": 3}, "--ses=1", "clear"),
        ({"oacs": 0b101, "fna": 4}, "--zeroout", "clear"),
    ],
)
def test_an_nvme_drive_gets_the_strongest_method_that_it_reports(nvme, tool, fields, command, level):
    result = erasure.erase(nvme(**fields))
    assert (result["level"], result["fault"]) == (level, None)
    (erasing,) = (call for call in tool.calls() if "binary" not in call and "list-ns" not in call)
    assert command in erasing


def test_a_failed_sanitize_and_space_that_no_command_reaches_are_faults(nvme):
    assert "sanitize log has the status 3" in erasure.erase(nvme(sanicap=1, sstat=3))["fault"]
    for hidden in ({"unallocated": 1}, {"namespaces": 2}):
        assert "outside its attached namespaces" in erasure.erase(nvme(oacs=0b1010, fna=4, **hidden))["fault"]


@pytest.mark.parametrize(
    ("features", "supported", "method"),
    [
        ("*\tCRYPTO_SCRAMBLE_EXT command\n*\tBLOCK_ERASE_EXT command", "", "ATA sanitize, cryptographic erase"),
        ("\tCRYPTO_SCRAMBLE_EXT command\n*\tBLOCK_ERASE_EXT command", "", "ATA sanitize, block erase"),
        ("", "--opcode=0x48,2", "SCSI sanitize, block erase"),
        ("", "", "overwrite with zeros"),
    ],
)
def test_so_does_a_sata_or_sas_drive(tool, features, supported, method):
    tool("hdparm", f"echo '{features}'")
    tool("sg_opcodes", f'[ "$1" = "{supported}" ] && echo "Command is supported" || echo "Command is NOT supported"')
    assert next(erase_methods.of_sata_or_sas("sda")).name == method


def test_every_fixed_drive_is_found_also_one_without_a_namespace(disk, tmp_path, monkeypatch):
    monkeypatch.setattr(erasure, "CONTROLLERS", tmp_path / "nvme")
    for number, namespaces in enumerate((["nvme0n1", "nvme0n2"], [])):
        controller = tmp_path / f"nvme/nvme{number}"
        controller.mkdir(parents=True)
        (controller / "serial").write_text(f"N{number}   \n")
        (controller / "model").write_text("M\n")
        for name in namespaces:
            disk(name), (controller / name).mkdir()
    disk("sda"), disk("sdb", bus="usb2")
    assert {drive.serial: len(drive.sizes) for drive in erasure.drives()} == {"N0": 2, "N1": 0, "SDA": 1}

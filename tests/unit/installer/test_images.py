"""What goes into an image, how it is kept, and what Secure Boot changes on a node."""

import json

import pytest

from plugins.module_utils.core import lockdown
from plugins.module_utils.core.errors import NodeError
from plugins.module_utils.hardware import mst
from plugins.module_utils.imaging import server_image, store
from plugins.module_utils.telemetry import collectors

PRIVATE_KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\n"


def put(root, name, text=""):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def test_what_packages_make_for_one_host_leaves_the_image(tmp_path):
    for name in ("etc/ssh/ssh_host_rsa_key", "etc/munge/munge.key", "etc/machine-id", "etc/ssh/sshd_config"):
        put(tmp_path, name, PRIVATE_KEY if "key" in name else "")
    server_image.scrub(tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["sshd_config"]


def test_a_private_key_of_an_unknown_package_is_refused(tmp_path):
    put(tmp_path, "var/lib/agent/id", PRIVATE_KEY)
    with pytest.raises(NodeError, match="/var/lib/agent/id"):
        server_image.scrub(tmp_path)


def test_a_module_that_dkms_has_only_added_is_refused(tmp_path):
    put(tmp_path, "var/lib/dkms/mok.pub"), put(tmp_path, "var/lib/dkms/nvidia/595/source")
    with pytest.raises(NodeError, match="nvidia"):
        server_image.require_built_modules(tmp_path)
    (tmp_path / "var/lib/dkms/nvidia/kernel-6.8.0-x86_64").symlink_to("595")
    server_image.require_built_modules(tmp_path)


def test_an_image_is_kept_whole_or_not_at_all_and_never_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FOLDER", tmp_path)

    def build(text):
        def fill(folder):
            (folder / store.ARCHIVE).write_text(text)
            if text == "half":
                raise NodeError("The disk is full.")
            about = {"packages": {}, "signed_modules": [], "grub_options": [], "kernel_line": ""}
            return {"checksum_of": store.ARCHIVE, **about}

        return store.add("gpu-1", fill)

    with pytest.raises(NodeError, match="full"):
        build("half")
    assert store.images() == []
    assert build("year one") == build("year three")
    assert (tmp_path / "gpu-1" / store.ARCHIVE).read_text() == "year one"
    put(tmp_path, "gpu-1/record.json", json.dumps({"format": 1}))
    with pytest.raises(NodeError, match="built anew"):
        store.find("gpu-1")


def test_under_lockdown_a_card_is_named_by_its_device_file(tmp_path, monkeypatch, tool):
    rows = [
        "ConnectX8(rev:0)   /dev/mst/mt4131_pciconf0.1  1a:00.1  mlx5_1",
        "BlueField3(rev:1)  /dev/mst/mt41692_pciconf0  0002:01:00.0",
    ]
    tool("mst", "".join(f"echo '{row}'\n" for row in ["DEVICE_TYPE  MST  PCI  RDMA", *rows]))
    mst._device_files.cache_clear()
    monkeypatch.setattr(lockdown, "STATE", tmp_path / "lockdown")
    lockdown.STATE.write_text("[none] integrity confidentiality\n")
    assert (mst.device("0000:1a:00.1"), tool.calls()) == ("0000:1a:00.1", [])
    lockdown.STATE.write_text("none [integrity] confidentiality\n")
    assert mst.device("0000:1a:00.1") == "/dev/mst/mt4131_pciconf0.1"
    assert mst.device("0002:01:00.0") == "/dev/mst/mt41692_pciconf0"
    with pytest.raises(NodeError, match="kernel-mft-dkms"):
        mst.device("0000:01:00.0")
    assert tool.calls() == ["mst start", "mst status -v"]


def test_a_mirror_reports_its_missing_disks(tmp_path, monkeypatch):
    monkeypatch.setattr(collectors, "BLOCK", tmp_path)
    put(tmp_path, "md126/md/degraded", "0\n"), put(tmp_path, "md127/md/degraded", "1\n")
    put(tmp_path, "md125/md/level", "raid0\n")
    assert [(sample.labels["array"], sample.value) for sample in collectors.mirrors()] == [("md126", 0), ("md127", 1)]

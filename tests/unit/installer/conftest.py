import pytest

from plugins.module_utils.installer import block_devices


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """Adds a disk to a made-up sysfs. Its device is a file of 4 MiB, whatever its stated size."""
    for name in ("BLOCK", "DEV"):
        monkeypatch.setattr(block_devices, name, tmp_path / name)
        (tmp_path / name).mkdir()

    def add(name, gb=960, model="Boot", bus="pci0", removable=0):
        folder = tmp_path / "devices" / bus / name
        (folder / "device").mkdir(parents=True)
        about = {
            "size": gb * 10**9 // 512,
            "removable": removable,
            "device/model": model,
            "device/serial": name.upper(),
        }
        for attribute, value in about.items():
            (folder / attribute).write_text(f"{value}\n")
        (block_devices.BLOCK / name).symlink_to(folder)
        (block_devices.DEV / name).write_bytes(bytes(4 << 20))
        return block_devices.DEV / name

    return add

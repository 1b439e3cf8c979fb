"""What the kernel holds, against the files that it was loaded from."""

import getpass

import pytest

from plugins.module_utils.accounts import access, sudoers
from plugins.module_utils.config.converge import Convergence
from plugins.module_utils.config.managed_files import DesiredFile
from plugins.module_utils.core.node_state import NodeState
from plugins.module_utils.system import sysctl
from plugins.module_utils.system.systemd import Effect

KERNEL = {
    "vm/max_map_count": "65530",
    "net/ipv4/tcp_rmem": "4096\t131072\t6291456",
    "net/ipv4/conf/all/rp_filter": "0",
    "net/ipv4/conf/bond0.10/rp_filter": "2",
}


@pytest.fixture
def conf(tmp_path, monkeypatch):
    monkeypatch.setattr(sysctl, "SETTINGS", tmp_path / "sys")
    for name, value in KERNEL.items():
        (sysctl.SETTINGS / name).parent.mkdir(parents=True, exist_ok=True)
        (sysctl.SETTINGS / name).write_text(f"{value}\n")
    return tmp_path / "90-railyard.conf"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("vm.max_map_count = 1048576", ["vm.max_map_count is 65530, not 1048576"]),
        ("# vm.max_map_count = 1\n-vm/max_map_count=0xfffa", []),
        ("net.ipv4.tcp_rmem = 4096  131072 6291456\nnet.ipv4.conf.absent.rp_filter = 1", []),
        ("net.ipv4.tcp_rmem = 4096", []),
        ("net.ipv4.conf.*.rp_filter = 0", ["net.ipv4.conf.bond0/10.rp_filter is 2, not 0"]),
        ("net.ipv4.conf.bond0/10.rp_filter = 2\nnet.ipv4.conf.*.rp_filter = 0", []),
    ],
)
def test_a_setting_is_read_as_sysctl_reads_it(conf, text, found):
    conf.write_text(text)
    assert list(sysctl.differences(conf)) == found


def test_a_later_file_of_ours_wins_and_a_strangers_does_not(conf):
    conf.write_text("net.ipv4.conf.all.rp_filter = 2\nvm.max_map_count = 1")
    conf.with_name("92-railyard-storage.conf").write_text("net.ipv4.conf.all.rp_filter = 0")
    conf.with_name("99-by-hand.conf").write_text("vm.max_map_count = 65530")
    assert list(sysctl.differences(conf)) == ["vm.max_map_count is 65530, not 1"]


def test_a_setting_that_was_changed_by_hand_is_shown_and_loaded_again_once(conf, node, tool):
    setting = sysctl.SETTINGS / "vm/max_map_count"
    tool("load", f"echo 7 > {setting}")
    text = "vm.max_map_count = 7\n"
    file = DesiredFile(conf, text.encode(), text, owner=getpass.getuser(), effects=["load"], live="sysctl")

    def converge(check_mode=False):
        walk = Convergence(NodeState.load("role"), check_mode)
        return walk.run([file], [Effect("load", run=["load"])], [], needs_hardware=False)

    converge()
    setting.write_text("8\n")
    assert "vm.max_map_count is 8, not 7" in str(converge(check_mode=True)["diff"])
    assert setting.read_text() == "8\n"
    assert (converge()["actions"], setting.read_text()) == (["load"], "7\n")
    assert not converge()["changed"]


def test_only_files_that_sudo_reads_and_that_concern_others_are_foreign(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "SUDO", tmp_path / "railyard")
    grant = "eve ALL=(ALL) NOPASSWD: ALL\n"
    harmless = {"railyard": grant, "customer": grant, "accepted": grant, "old.bak": grant, "old~": grant}
    harmless |= {"README": "# Comments\n#\n\n", "90-cloud-init-users": "Defaults:ops !requiretty\nops ALL=(ALL) ALL\n"}
    foreign = {"by-hand": grant, "by-uid": "#1001 ALL=(ALL) ALL\n", "more": "#includedir /srv\n"}
    foreign["open"] = "ops ALL=(ALL) ALL\n  Defaults !authenticate\n"
    for name, text in (harmless | foreign).items():
        (tmp_path / name).write_text(text)
    assert [path.name for path in sudoers.foreign_files(["accepted"], "ops")] == list(foreign)

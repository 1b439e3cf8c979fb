"""The guards and the order of steps that playbooks hold in YAML, for the work that can lose a job or data."""

import pytest
import yaml

from tests.support.helpers import ROOT
from tests.support.playbook_tasks import Playbook

CONTROL = ["c1", "c2", "c3"]
GROUPS = {
    "all": [*CONTROL, "g1", "g2"],
    "control_nodes": CONTROL,
    "kubernetes_member_nodes": CONTROL,
    "slurm_primary_nodes": ["c1"],
    "slurm_backup_nodes": ["c2"],
    "storage_nodes": [],
    "edge_routers": [],
}
IN_SERVICE = {"boot_id": "b", "roles": ["base"]}


def test_the_slurm_controllers_are_upgraded_together():
    guard = Playbook("upgrade").guard("they are upgraded together")
    assert guard.refuses(groups=GROUPS, inventory_hostname="c1", ansible_play_hosts_all=["c1", "g1"])
    assert not guard.refuses(groups=GROUPS, inventory_hostname="c1", ansible_play_hosts_all=["c1", "c2"])
    assert not guard.refuses(groups=GROUPS, inventory_hostname="g1", ansible_play_hosts_all=["g1"])


@pytest.mark.parametrize(("limit", "follows"), [(["g1"], True), (["c1", "c2", "g1"], False)])
def test_a_node_that_is_upgraded_without_its_controller_may_not_get_ahead(limit, follows):
    check = Playbook("upgrade").first("slurm_release", upgrade=True)
    assert check.argument("follows_controller", groups=GROUPS, ansible_play_hosts_all=limit) is follows
    assert check.play["any_errors_fatal"]


def test_slurm_is_checked_and_backed_up_before_the_primary_is_upgraded_first():
    upgrade = Playbook("upgrade")
    backup = upgrade.first("slurm_backup", step="back_up")
    installs = upgrade.all("packages", name="slurm")
    primary, others = (task for task in installs if task.play is backup.play)
    assert upgrade.are_in_order(upgrade.first("slurm_release"), backup, primary, others, installs[-1])
    due = {"slurm_due": {"actions": ["install slurmctld"]}}
    assert [task.runs(group_names=["slurm_primary_nodes"], **due) for task in (backup, primary, others)] == [1, 1, 0]
    assert [task.runs(group_names=["slurm_backup_nodes"], **due) for task in (backup, primary, others)] == [0, 0, 1]
    assert backup.play["any_errors_fatal"]


def test_no_kubelet_is_upgraded_without_every_member():
    guard = Playbook("upgrade").guard("No kubelet may get ahead")
    assert guard.refuses(groups=GROUPS, ansible_play_hosts_all=["c1", "c2", "g1"])
    assert not guard.refuses(groups=GROUPS, ansible_play_hosts_all=CONTROL)


def test_kubernetes_is_checked_and_backed_up_and_its_members_come_one_at_a_time_before_any_kubelet():
    upgrade = Playbook("upgrade")
    check = upgrade.first("kubernetes_release", upgrade=True)
    backup = upgrade.first("kubernetes_backup", step="back_up")
    members = upgrade.first("kubeadm", step="upgrade_control_plane")
    kubelets = upgrade.last("kubeadm", step="upgrade_kubelet")
    assert upgrade.are_in_order(check, backup, members, kubelets)
    assert (check.play["any_errors_fatal"], backup.play["any_errors_fatal"], members.play["serial"]) == (True, True, 1)
    hostvars = {"c1": {"kubernetes_node": {"due": False}}, "c2": {"kubernetes_node": {"due": True}}}
    assert backup.runs(
        ansible_play_hosts=["c1", "c2"], hostvars=hostvars, inventory_hostname="c1", kubernetes_leader="c1"
    )


def test_certificates_are_renewed_on_one_member_at_a_time_that_knows_the_others():
    renew = Playbook("renew").first("kubeadm", step="renew")
    assert renew.play["serial"] == 1
    assert renew.argument("others", kubernetes_wanted={"other_members": ["10.0.0.2"]}) == ["10.0.0.2"]


@pytest.mark.parametrize(
    ("name", "action", "arguments"),
    [
        ("upgrade", "kubeadm", {"step": "upgrade_kubelet"}),
        ("maintain", "reboot", {}),
        ("restart", "reboot", {}),
        ("power", "bmc", {}),
        ("install", "bmc", {"step": "install"}),
    ],
)
def test_a_node_is_drained_and_its_jobs_are_waited_for_before_it_is_disturbed(name, action, arguments):
    playbook = Playbook(name)
    in_service = {
        "railyard_login": IN_SERVICE,
        "railyard_roles": ["drain", "kubernetes"],
        "railyard_bmc_step": {"power": "off"},
        "railyard_reinstall": True,
        "railyard_reboot": True,
        "railyard_upgrade_due": True,
        "drain_options": {"railyard_drain_seconds": 60},
    }
    drain = next(task for task in playbook.leading_to(playbook.last(action, **arguments)) if task.action == "drain")
    assert drain.runs(**in_service)
    assert drain.argument("wait", **in_service) == 60


@pytest.mark.parametrize(
    ("name", "action", "arguments"),
    [
        ("upgrade", "kubeadm", {"step": "upgrade_kubelet"}),
        ("maintain", "reboot", {}),
        ("power", "bmc", {}),
        ("install", "bmc", {"step": "install"}),
    ],
)
def test_no_batch_begins_after_one_has_failed(name, action, arguments):
    playbook = Playbook(name)
    before = playbook.leading_to(playbook.last(action, **arguments))
    (end,) = (task for task in before if task.arguments == {"free_form": "end_play"})
    asked = {"railyard_roles": ["kubernetes"], "railyard_reinstall": True, "railyard_bmc_step": {"power": "cycle"}}
    assert end.runs(groups={"railyard_begun": ["g1", "g2"], "railyard_maintained": ["g1"]}, **asked)
    assert not end.runs(groups={"railyard_begun": ["g1"], "railyard_maintained": ["g1"]}, **asked)


@pytest.mark.parametrize(
    ("jobs", "allowed", "reboots"), [([], True, True), (["job 7 of ana"], True, False), ([], False, False)]
)
def test_a_node_reboots_only_when_that_is_allowed_and_it_runs_no_job(jobs, allowed, reboots):
    node = {"restart": True, "actions": ["reboot"], "jobs": jobs, "is_controller": False, "in_service": True}
    given = {"restart_node": node, "restart_options": {"railyard_allow_reboot": allowed}, "ansible_facts": {}}
    assert Playbook("restart").first("reboot").runs(group_names=[], **given) == reboots


@pytest.mark.parametrize(("group", "singly"), [("control_nodes", True), ("storage_nodes", True), ("gpu_nodes", False)])
def test_nodes_that_stand_in_for_each_other_restart_one_at_a_time(group, singly):
    restart = Playbook("restart")
    sorting = next(task for task in restart.all("group_by") if "railyard_restarting" in task.arguments["key"])
    key = sorting.argument("key", restart_node={"in_service": True}, group_names=[group])
    play = next(task.play for task in restart.all("reboot") if task.play["hosts"] == key)
    assert (play["serial"] == 1) == singly


@pytest.mark.parametrize(("power", "resumes"), [("off", False), ("on", True), ("cycle", True)])
def test_a_node_stays_drained_while_it_is_off(power, resumes):
    given = {"railyard_login": IN_SERVICE, "railyard_roles": ["drain"], "group_names": [], "ansible_check_mode": False}
    assert Playbook("power").first("hold", state="absent").runs(railyard_bmc_step={"power": power}, **given) == resumes


@pytest.mark.parametrize(
    ("given", "refused"),
    [
        ({"ansible_limit": "g1,control_nodes", "railyard_confirm": "t"}, False),
        ({"ansible_limit": "g1", "railyard_confirm": "other"}, True),
        ({"ansible_limit": "g1"}, True),
        ({"ansible_limit": "g*", "railyard_confirm": "t"}, True),
        ({"ansible_limit": "all", "railyard_confirm": "t"}, True),
        ({"railyard_confirm": "t"}, True),
    ],
)
def test_erase_takes_named_servers_and_the_clusters_name(given, refused):
    guard = Playbook("erase").guard("This erases what is on a device")
    assert guard.refuses(groups=GROUPS, railyard_cluster="t", **given) == refused


def test_all_nodes_are_drained_before_the_first_is_erased():
    erase = Playbook("erase")
    drain = erase.last("drain")
    assert erase.are_in_order(drain, erase.first("bmc", step="erase"))
    assert drain.play["any_errors_fatal"] and "serial" not in drain.play
    assert drain.runs(railyard_login=IN_SERVICE, railyard_roles=["drain"], drain_options={})


def test_a_control_node_is_not_reinstalled_while_another_is_away():
    guard = Playbook("install").guard("would have to stand in for it")
    asked = {"railyard_reinstall": True, "railyard_login": IN_SERVICE}
    away = {"results": [{"item": "c2", "unreachable": True}, {"item": "c3"}]}
    assert guard.refuses(railyard_peers=away, **asked)
    assert not guard.refuses(railyard_peers=away, railyard_undrained=True, **asked)
    assert not guard.refuses(railyard_peers={"results": [{"item": "c2"}, {"item": "c3"}]}, **asked)


@pytest.mark.parametrize(("limit", "refused"), [(["c1", "c2"], True), (["c1", "g1", "g2"], False)])
def test_two_control_nodes_in_service_are_not_erased_together(limit, refused):
    hostvars = {name: {"railyard_login": IN_SERVICE} for name in limit}
    given = {"railyard_reinstall": True, "groups": GROUPS, "ansible_play_hosts": limit, "hostvars": hostvars}
    assert Playbook("install").guard("Reinstall one at a time").refuses(**given) == refused


def test_slurms_primary_is_erased_only_after_a_backup():
    guard = Playbook("install").guard("accounting database")
    asked = {"railyard_reinstall": True, "railyard_login": IN_SERVICE, "group_names": ["slurm_primary_nodes"]}
    assert guard.refuses(**asked)
    assert not guard.refuses(railyard_backed_up=True, **asked)


def test_a_reinstalled_node_gets_its_holds_back_and_a_spare_stays_out_until_it_is_tested():
    holds = [{"owner": "ana", "by": "ana", "reason": "a fan"}]
    install = Playbook("install")
    assert install.first("bmc", step="install").argument("holds", drain_record={"holds": holds}) == holds
    given = {
        "railyard_install": {"fresh": True, "holds": holds},
        "ansible_check_mode": False,
        "railyard_roles": ["bmc", "drain"],
    }
    assert install.first("hold", owner="{{ item.owner }}").runs(**given)
    assert not install.first("hold", owner="quarantine").runs(**given)
    assert Playbook("replace").first("hold", owner="quarantine").runs(**given)


@pytest.mark.parametrize(
    ("confirmation", "exists", "refused"), [("t", True, False), ("", True, True), ("t", False, True)]
)
def test_a_restore_takes_a_backup_that_exists_and_a_confirmation(tmp_path, confirmation, exists, refused):
    if exists:
        (tmp_path / "backup").touch()
    given = {"railyard_backup": str(tmp_path / "backup"), "railyard_confirm": confirmation, "railyard_cluster": "t"}
    assert Playbook("restore").guard("A restore forgets").refuses(**given) == refused


def test_etcd_is_restored_on_all_members_or_none_and_stopped_only_once_each_has_its_copy():
    restore = Playbook("restore")
    guard = restore.guard("Some members are blank")
    hostvars = {name: {"kubernetes_archive_check": {"joined": name != "c3"}} for name in CONTROL}
    assert guard.refuses(ansible_play_hosts=CONTROL, hostvars=hostvars)
    assert not guard.refuses(ansible_play_hosts=["c1", "c2"], hostvars=hostvars)
    check, unpack, swap = (restore.first("kubernetes_backup", step=step) for step in ("vet", "unpack", "swap"))
    assert restore.are_in_order(check, guard, unpack, swap)
    assert swap.play["any_errors_fatal"]


def test_a_change_reaches_one_router_at_a_time():
    assert Playbook("edge").first("edge_config").play["serial"] == 1


def test_every_playbook_starts_with_the_gate():
    def first_play(path):
        imported = yaml.safe_load(path.read_bytes())[0].get("ansible.builtin.import_playbook")
        return first_play(path.parent / imported) if imported else path.stem

    first_plays = {first_play(path) for path in ROOT.glob("playbooks/*.yml")}
    assert first_plays == {"gate", "discover", "capture"}  # Those two come before the spec.

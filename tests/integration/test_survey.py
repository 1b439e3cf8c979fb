"""The survey stands for the roles' tasks, so it has to do all that they do. A stand-in connection answers for nodes."""

import json
from collections import defaultdict

import pytest

from tests.support.helpers import ANSWERING, ansible, design, spec_text

# What the action adds once for all steps, what an earlier step gives, and what only tells how long to wait.
NOT_COMPARED = {"run", "secrets", "standing", "addresses", "timeout", "get_checksum"}
NOT_OF_A_ROLE = {"sources", "slurm_version_info", "kept_secrets"}
SPECS = {
    "slurm on RoCE": {},
    "VAST on InfiniBand": {
        "gpu_nodes": 4,
        "fabric": {"switch": "q3400"},
        "storage": {"kind": "appliance", "vendor": "vast"},
    },
    "WEKA without a scheduler": {"scheduler": "none", "storage": {"kind": "appliance", "vendor": "weka"}},
}


def site(folder, keys, hosts, answers, *options):
    """The result, and the modules that each host was sent with their arguments."""
    (folder / "cluster.yml").write_text(spec_text(**keys))
    (folder / "answers").write_text(json.dumps(answers))
    files = {"RAILYARD_ANSWERS": str(folder / "answers"), "RAILYARD_CALLS": str(folder / "calls")}
    options = ("-i", folder / "cluster.yml", "--limit", ",".join(hosts), *options)
    done = ansible("ansible-playbook", "railyard.cluster.site", *options, **ANSWERING, **files)
    names = {design(**keys).management_address(host): host for host in hosts}
    calls = defaultdict(list)
    for address, module, arguments in map(json.loads, (folder / "calls").read_text().splitlines()):
        calls[names.get(address)].append((module, arguments))
    return done, calls


def stated(module, arguments):
    """Without the arguments that are empty, or that a module has as its default."""
    kept = {name: value for name, value in arguments.items() if value and not name.startswith("_ansible")}
    if module == "storage":
        kept.setdefault("boot_gb", 2000)
    if kept.get("name") == "slurm":  # Its pins come from slurm_release.
        kept["wanted"] = kept["wanted"] | {"pinned": None}
    return module, {name: value for name, value in kept.items() if name not in NOT_COMPARED}


@pytest.mark.parametrize("keys", SPECS.values(), ids=SPECS)
def test_the_survey_has_every_module_of_the_tasks_with_the_same_arguments(tmp_path, keys):
    plan = design(**keys)
    kinds = ("gpu", "cpu", "storage", *(["control"] if keys.get("scheduler") == "none" else []))
    hosts = [plan.of_role(kind)[-1].name for kind in kinds if plan.of_role(kind)]
    done, calls = site(tmp_path, keys, hosts, {"all": {"stat": {"exists": True}, "nodes": hosts}})
    assert not done.returncode, done.stdout
    for host in hosts:
        steps = [step for module, arguments in calls[host] if module == "survey" for step in arguments["steps"]]
        tasks = [stated(*call) for call in calls[host] if call[0] not in {"survey", *NOT_OF_A_ROLE}]
        assert [stated(step["module"], step["arguments"]) for step in steps] == tasks, host
        assert len(tasks) > 10


def test_a_node_in_order_gets_few_modules_and_the_only_other_node_fails_alone(tmp_path):
    keys = {"gpu_nodes": 2}
    hosts = ["t-gpu0001", "t-gpu0002"]
    broken = design(**keys).management_address("t-gpu0001")
    answers = {"all": {"in_order": True, "nodes": hosts}, broken: {"failed": True, "msg": "A GPU is missing."}}
    done, calls = site(tmp_path, keys, hosts, answers)
    assert done.returncode
    assert [module for module, _ in calls["t-gpu0001"] if module not in NOT_OF_A_ROLE] == ["survey", "preflight"]
    assert [module for module, _ in calls["t-gpu0002"]] == [
        "survey",
        "slurm_version_info",
        "sources",
        "survey",
        "survey",
    ]
    assert '"left_out": [\n            "t-gpu0001"\n        ]' in done.stdout


def test_a_run_with_tags_is_not_surveyed(tmp_path):
    done, calls = site(tmp_path, {}, ["t-gpu0001"], {"all": {"in_order": True}}, "--tags", "gpus")
    assert not done.returncode, done.stdout
    assert [module for module, _ in calls["t-gpu0001"]] == ["packages", "config", "gpu_proof"]

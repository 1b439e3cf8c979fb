"""In the lab: what a run costs that changes nothing."""

import json
import re
import tempfile
from pathlib import Path

from plugins.plugin_utils.variables import groups as variables
from tests.lab.core import processes
from tests.lab.core.common import INVENTORY, LAB, design, ip_of, variant
from tests.lab.core.image import COMPILED_ONCE
from tests.lab.drivers.driver import on, play
from tests.support.helpers import render, tree

from .measuring import cost, report

GPU = "lab-gpu0001"


def _node_seconds():
    return int(re.findall(r"usage_usec (\d+)", processes.cgroup(GPU, "container", "cpu.stat").read_text())[0]) / 1e6


def _checking(folder, tasks):
    """The CPU-seconds of the controller and the node together."""
    playbook = Path(folder, "checking.yml")
    playbook.write_text(json.dumps([{"hosts": GPU, "become": True, "gather_facts": False, "tasks": tasks}]))
    before, done = _node_seconds(), cost("ansible-playbook", "-i", INVENTORY, playbook)
    assert " changed=0 " in done.output, done.output
    return done.seconds + _node_seconds() - before


def checking_files():
    """The stock tasks get the finished files as their templates, which spares them the rendering."""
    on(GPU, f"rm {COMPILED_ONCE}.pth")  # A real node has no such help.
    roles = [name for name in variables.roles(design())["gpu_nodes"] if name in _ledgers()]
    with tempfile.TemporaryDirectory() as folder:
        render(INVENTORY, bundle := Path(folder, "bundle"))
        paths = tree(own := bundle / "configs" / GPU).keys() - {"etc/railyard/bmc.yml"}
        plain = {f"{kind}_start_string": f"<no {kind}>" for kind in ("variable", "block", "comment")}
        stock = _checking(
            folder, [{"template": {"src": str(own / path), "dest": f"/{path}", **plain}} for path in paths]
        )
        ours = _checking(folder, [{"railyard.cluster.config": {"role": name}} for name in roles])
    yield report(f"Check a GPU node's {len(paths)} files with stock template tasks, CPU-seconds", stock)
    yield report("Check them with config, CPU-seconds", ours)
    yield report("  times less", stock / ours, least=4)


def _ledgers():
    return {path.stem for path in (LAB / GPU / "upper/var/lib/railyard").glob("*.json")}


def counting_modules():
    """With all that a node can have: Slurm, the health service and the exporters."""
    spec = variant("slurm", telemetry=True)
    play("site", spec=spec)
    done = play("site", "-vvv", spec=spec, limit=GPU)
    assert not done.count("changed"), done.log[-4000:]
    yield report("A run of site that changes nothing, modules on a GPU node", done.modules(ip_of(GPU, "mgmt0")), 10)

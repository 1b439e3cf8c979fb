"""What a run that changes nothing costs the controller. A stand-in connection answers for the nodes."""

import json
import tempfile
from pathlib import Path
from statistics import median

from tests.support import release
from tests.support.helpers import ANSWERING, ROOT, design, spec_text

from .measuring import cost, report

FEW, MANY = 4, 20
ROUNDS = 3


def _site(folder, root, nodes, hosts, *options):
    spec = Path(folder, f"{nodes}.yml")
    spec.write_text(spec_text(gpu_nodes=nodes))
    answers = Path(folder, "answers.json")
    known = [node.name for node in design(gpu_nodes=MANY).of_role("gpu")]
    answers.write_text(json.dumps({"all": {"in_order": True, "nodes": known}}))
    variables = ANSWERING | release.settings(root) | {"RAILYARD_ANSWERS": str(answers)}
    variables["ANSIBLE_CONNECTION_PLUGINS"] = str(root / "tests/connection_plugins")
    options = ("-i", spec, "--limit", f"gpu_nodes[0:{hosts - 1}]", *options)
    return cost("ansible-playbook", "railyard.cluster.site", *options, **variables)


def _a_host(folder, root, nodes):
    """CPU-milliseconds. The difference between two runs leaves out what does not grow with the hosts."""
    few, many = (_site(folder, root, nodes, hosts).seconds for hosts in (FEW, MANY))
    return 1000 * (many - few) / (MANY - FEW)


def rerunning():
    with tempfile.TemporaryDirectory() as folder:
        before = _a_host(folder, release.checkout(), 64)
        now = _a_host(folder, ROOT, 64)
        modules = _site(folder, release.checkout(), 64, 1, "-vvv").output.count("Using module file")
    yield report("A run of site that changes nothing with 0.1.0, CPU-ms a GPU node", before)
    yield report("  modules, with those that ask the control nodes for their secrets", modules)
    yield report("A run of site that changes nothing, CPU-ms a GPU node", now)
    yield report("  as a share of 0.1.0's", now / before, 0.25)


def scaling():
    """Medians, since one difference between two runs varies by a third."""
    with tempfile.TemporaryDirectory() as folder:
        rounds = [(_a_host(folder, ROOT, 64), _a_host(folder, ROOT, 2880)) for _ in range(ROUNDS)]
    few, many = map(median, zip(*rounds, strict=True))
    yield report("A run of site with 64 nodes in the inventory, CPU-ms a host", few)
    yield report("A run of site with 2,880 nodes in the inventory, CPU-ms a host", many)
    yield report("  times as much as with 64", many / few, 1.5)

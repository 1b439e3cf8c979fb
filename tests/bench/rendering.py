"""The bundle: what it costs to render, to open and to plan against."""

import json
import sys
import tempfile
import time
from pathlib import Path

from tests.browser.chromium import Chromium
from tests.support import page_data, release
from tests.support.helpers import ROOT

from .measuring import cost, report

REFERENCE = ROOT / "inventories/reference-288/cluster.yml"
AVD = ROOT / ".build/avd/bin/python"


def _playbook(name, spec, root=ROOT, **variables):
    options = ("-i", spec, "-e", json.dumps(variables, default=str))
    return cost("ansible-playbook", f"railyard.cluster.{name}", *options, **release.settings(root))


def _render(spec, bundle, root=ROOT):
    """Its cost, and its CPU-milliseconds a device."""
    whole = _playbook("render", spec, root, railyard_output=bundle)
    return whole, 1000 * whole.seconds / len(json.loads((bundle / "inventory.json").read_bytes())["devices"])


def rendering():
    with tempfile.TemporaryDirectory() as name:
        theirs = 1000 * float(cost(AVD, Path(__file__).with_name("avd.py")).output.split()[-1])
        alike = 1000 * float(cost(sys.executable, "-m", "tests.bench.configs", PYTHONPATH=str(ROOT)).output.split()[-1])
        _, before = _render(release.checkout() / REFERENCE.relative_to(ROOT), Path(name, "before"), release.checkout())
        whole, ours = _render(REFERENCE, Path(name, "288"))
        Path(name, "large.yml").write_text(REFERENCE.read_text().replace("288", "2880"))
        large, each = _render(Path(name, "large.yml"), Path(name, "2880"))
    yield report("From inputs to configs with pyavd, 40 leaves and 32 spines, CPU-ms a device", theirs)
    yield report("From the spec of 288 nodes to configs, CPU-ms a device", alike)
    yield report("  times less than pyavd", theirs / alike, least=15)
    yield report("The whole render playbook of 0.1.0 for 288 nodes, CPU-ms a device", before)
    yield report("The whole render playbook for 288 nodes, CPU-ms a device", ours)
    yield report("  times less than pyavd's way from inputs to configs", theirs / ours, least=8)
    yield report("  CPU-seconds in all", whole.seconds, 15)
    yield report("  MB of the largest process", whole.mb, 300)
    yield report("Render 2,880 nodes, CPU-ms a device", each)
    yield report("  times as much as with 288", each / ours, 1.2)
    yield report("  MB of the largest process", large.mb, 800)


def designing():
    program = (
        f"import sys; sys.path[0] = {str(ROOT)!r}; from tests.support.helpers import design; design(gpu_nodes=4096)"
    )
    whole = cost(sys.executable, "-c", program)
    yield report("Design 4,096 nodes, CPU-seconds", whole.seconds, 15)
    yield report("  MB", whole.mb, 2000)


def reviewing():
    with tempfile.TemporaryDirectory() as name:
        bundle = Path(name, "bundle")
        _render(REFERENCE, bundle)
        page = (bundle / "index.html").read_bytes()
        browser = Chromium(Path(name, "profile"))
        browser.js("'The browser has started.'")
        started = time.monotonic()
        browser.open(bundle / "index.html")
        browser.next_frame()
        opened = time.monotonic()
        browser.close()
        plan = _playbook("plan", REFERENCE, railyard_approved=bundle, railyard_output=f"{name}/next", railyard_mtu=4200)
    yield report("Open the page of 288 nodes, seconds", opened - started, 2)
    yield report("  MB of the page", len(page) / 1e6, 10)
    roles = [view["role"] for view in page_data.data_of(page)["configs"]["views"]]
    yield report("  views of its configs", len(roles) - roles.count(None), 300)
    yield report("  views of Railyard's own programs", roles.count(None))
    yield report("Plan a new MTU for 288 nodes, CPU-seconds", plan.seconds)

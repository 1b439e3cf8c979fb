"""The golden bundles, rendered as a user renders them."""

import json
import subprocess
import sys
from hashlib import sha256

import pytest

from plugins.plugin_utils.bundle import identity, writer
from plugins.plugin_utils.common.output import listing
from tests.support.helpers import GOLDEN, render, tree

KEPT = {
    "ubuntu": ("gpu", "control", "fabric_leaf", "oob_leaf", "services"),
    "debian": ("gpu", "control", "fabric_leaf", "edge"),
    "infiniband": ("gpu", "frontend_leaf", "oob_leaf", "edge"),
}


def manifest_without_programs(bundle):
    """So that an edit of Railyard's own code changes no golden file. The page counts without the lines that show it."""
    digests = writer.listed(bundle)
    marks = (identity.bundle_id(digests), '<script id="data"', "files come down to", "with those in programs/")
    lines = (bundle / "index.html").read_text(encoding="utf-8").splitlines(keepends=True)
    page = "".join(line for line in lines if not any(mark in line for mark in marks))
    digests["index.html"] = sha256(page.encode()).hexdigest()
    return listing((path, digest) for path, digest in digests.items() if not path.startswith("programs/")).decode()


@pytest.mark.parametrize("folder", sorted((GOLDEN / "bundles").iterdir()), ids=lambda path: path.name)
def test_golden_bundle(folder, tmp_path, golden):
    """The manifest covers every file. Some devices are kept whole, so that a change can be read."""
    done = render(folder / "cluster.yml", tmp_path)
    assert done.returncode == 0, done.stdout
    assert "WARNING" not in done.stdout
    subprocess.run(["sha256sum", "--check", "--quiet", "MANIFEST.sha256"], cwd=tmp_path, check=True)
    devices = json.loads((tmp_path / "inventory.json").read_bytes())["devices"]
    for role, name in {device["role"]: device["name"] for device in reversed(devices)}.items():
        files = tree(tmp_path / "configs" / name)
        if files and role in KEPT[folder.name]:
            golden(folder / f"expected/{name}.txt", "".join(f"==> {p} <==\n{t.decode()}\n" for p, t in files.items()))
    golden(folder / "expected/inventory.json", (tmp_path / "inventory.json").read_text(encoding="utf-8"))
    golden(folder / "expected/MANIFEST.sha256", manifest_without_programs(tmp_path))
    subprocess.run([sys.executable, "-BSc", "import health.health.agent"], cwd=tmp_path / "programs", check=True)

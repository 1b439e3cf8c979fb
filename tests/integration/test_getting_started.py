"""A reader follows the guide and the first job in one shell, and leaves out the commands that need a device.

tests/repo/test_documented_commands.py accounts for the commands that are left out.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import manual
from tests.support.helpers import ROOT

# The file at whose end the reader types a block of YAML, by the block's first key.
TYPED_INTO = {"customer": "cluster.yml", "slurm_users": "group_vars/all.yml", "services": "cluster.yml"}


def steps(page):
    for language, text in manual.blocks(manual.GETTING_STARTED / page):
        commands = manual.commands_in(language, text)
        if language == "yaml":
            yield f"printf %s {shlex.quote(text)} >> {TYPED_INTO[text.split(':')[0].strip()]}"
        elif language == "console":
            (command,) = commands
            shown = text.partition("\n")[2]
            yield f"{command} | diff --strip-trailing-cr - <(printf %s {shlex.quote(shown)})"
        else:
            yield from filter(manual.is_local, commands)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The reader's working folder afterwards. The tests' virtual environment stands in for the reader's own."""
    home = tmp_path_factory.mktemp("home")
    script = [*steps("guide.md"), *steps("first-job.md")]
    environment = {
        "HOME": str(home),
        "PATH": f"{ROOT}/tools/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
    }
    checked = [f"{{ {step}\n}} || exit" for step in script]  # `set -e` lets a failure before && pass.
    done = subprocess.run(
        ["bash", "-uxo", "pipefail", "-c", "\n".join(checked)],
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=ROOT,
        env=environment,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-4000:]
    return home / "tor1"


def test_the_bundle_has_the_files_that_the_guide_names(folder):
    for name in ("index.html", "bom.csv", "devices.csv", "cables.csv", "roas.csv"):
        assert (folder / "bundles/1" / name).stat().st_size


def test_the_change_gives_ana_an_account_and_a_way_in_without_a_notice_period(folder):
    def configs(bundle, device):
        files = (folder / "bundles" / bundle / "configs" / device).rglob("*")
        return "".join(path.read_text() for path in files if path.is_file())

    for device, added in (("tor1-cpu0001", "2001"), ("tor1-edge1", "203.0.113.80")):
        assert configs("2", device).count(added) > configs("1", device).count(added)
    assert json.loads((folder / "bundles/2/change.json").read_bytes())["risk"] != "high"
    assert "railyard_approved: ~/tor1/bundles/2\n" in (folder / "group_vars/all.yml").read_text()

"""The command, as pip installs it on a machine that has only Python."""

import os
import subprocess
import sys
import tomllib

import pytest

from tests.support.helpers import ROOT, render, tree


@pytest.fixture(scope="module")
def venv(repository, tmp_path_factory):
    """pip builds the wheel from the git URL, and then installs that."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    inside = {"PIP_PYTHON": str(folder / "bin/python")}
    argv = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", f"git+file://{repository}"]
    subprocess.run(argv, env=os.environ | inside, check=True)
    return folder


def run(venv, home, *argv):
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
    program = venv / "bin" / argv[0]
    done = subprocess.run(
        [program, *argv[1:]], input="", capture_output=True, text=True, cwd=home, env=env, check=False
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def test_it_renders_what_the_checkout_does_though_another_copy_is_installed(venv, tmp_path):
    other = tmp_path / ".ansible/collections/ansible_collections/railyard/cluster/playbooks"
    other.mkdir(parents=True)
    (other / "render.yml").write_text("- {hosts: all, gather_facts: false, tasks: [{fail: {}}]}\n")
    run(venv, tmp_path, "railyard", "init", ".", "--name", "tor1", "--gpu-nodes", "1")
    run(venv, tmp_path, "railyard", "render")
    assert render(tmp_path / "cluster.yml", tmp_path / "expected").returncode == 0
    assert tree(tmp_path / "bundle") == tree(tmp_path / "expected")


def test_the_whole_product_and_the_helm_module_came_with_it(venv, repository):
    (collections,) = venv.glob("lib/python3*/site-packages/ansible_collections")
    assert (collections / "kubernetes/core/plugins/modules/helm.py").exists()
    for part in ("docs", "meta", "playbooks", "plugins", "roles"):
        installed = tree(collections / "railyard/cluster" / part)
        assert {name: text for name, text in installed.items() if not name.endswith(".pyc")} == tree(repository / part)


def test_the_wheel_asks_for_every_library_that_the_collection_does():
    asked = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set((ROOT / "requirements.txt").read_text().split()) <= set(asked)

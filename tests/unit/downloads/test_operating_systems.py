"""An operating system is one data file."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from plugins.plugin_utils.operating_systems import loader
from plugins.plugin_utils.rendering import role as roles
from plugins.plugin_utils.rendering.role import RenderError
from tests.support.helpers import ROOT, design, files_of

RENDER_A_CLUSTER = """
import json, sys
from plugins.plugin_utils.variables import groups
from tests.support.helpers import design, files_of

plan = design(**json.loads(sys.argv[1]))
files = {}
for device, group in (("t-gpu0001", "gpu_nodes"), ("t-ctl001", "control_nodes"), ("t-svc1", "services_hosts")):
    for role in groups.roles(plan)[group]:
        files |= {f"{device}/{path}": text for path, text in files_of(plan, device, role).items()}
print(json.dumps(files))
"""


def new_system():
    """Every name and version differs from those of the systems that Railyard ships."""
    text = (loader.FOLDER / "debian-13.yml").read_text()
    for old, new in {"debian13": "acme1", "debian": "acme", "trixie": "anvil", "24.11.5": "25.05.2"}.items():
        text = text.replace(old, new)
    return text


def test_one_more_file_is_one_more_system_that_a_cluster_can_have(tmp_path):
    for folder in ("plugins", "roles", "tests/support"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / loader.FOLDER.relative_to(ROOT) / "acme-1.yml").write_text(new_system())

    command = [sys.executable, "-c", RENDER_A_CLUSTER, json.dumps({"os": "acme-1", "bare_metal": True})]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stderr
    files = json.loads(done.stdout)
    assert "/acme-security\nSuites: anvil-security\n" in files["t-gpu0001/etc/apt/sources.list.d/acme.sources"]
    vendors = files["t-gpu0001/etc/apt/sources.list.d/railyard.sources"]
    assert "/cuda/acme1/x86_64/" in vendors
    assert "/doca/3.2.1/acme1/x86_64/" in vendors
    assert yaml.safe_load(files["t-ctl001/etc/railyard/slurm.yml"])["packages"]["pinned"]["slurmctld"] == "25.05.2"
    assert "deb.acme.org" in files["t-svc1/etc/nginx/nginx.conf"]
    assert "acme-archive-keyring" in files["t-svc1/etc/railyard/installer.yml"]
    assert not [path for path, text in files.items() if re.search("trixie|noble|ubuntu2|debian13", text)]


def identifiers():
    """A pattern for whatever tells one system from another: its name, its code name, or its family's name in quotes."""
    patterns = ["ansible_(distribution|os_family)", r"ansible_facts\W+(distribution|os_family)"]
    for name, system in loader.load_all().items():
        family = name.partition("-")[0]
        code_name = system["apt"]["suites"][0]
        patterns += [re.escape(name), rf"\b{code_name}\b", rf"""["']({family}|{family.title()})[\w.-]*["']"""]
    return re.compile("|".join(patterns))


def test_no_other_source_file_tells_systems_apart_by_name():
    default = re.escape(loader.DEFAULT)
    is_default_or_example = re.compile(rf'^ *(default: {default}|DEFAULT = "{default}"|os: {default})$|such as|as in')
    pattern = identifiers()
    found = [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for folder in ("plugins", "roles", "playbooks")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".yml", ".j2") and (path.parent, path.suffix) != (loader.FOLDER, ".yml")
        for line in path.read_text().splitlines()
        if pattern.search(line) and not is_default_or_example.search(line)
    ]
    assert found == []


def test_a_role_takes_the_same_systems_as_a_spec():
    declared = roles.load("base").options["railyard_os"]
    assert declared["default"] == design().spec.os
    with pytest.raises(RenderError, match=r"railyard_os: .*must be one of: ubuntu-24\.04, debian-13"):
        files_of(design(), "t-gpu0001", "base", railyard_os="ubuntu-22.04")


def test_the_distributions_slurm_needs_no_railyard_os():
    files = files_of(design(os="debian-13"), "t-ctl001", "slurm", railyard_os=None)
    assert yaml.safe_load(files["etc/railyard/slurm.yml"])["packages"]["pinned"]["slurmctld"] == "24.11.5"


@pytest.mark.parametrize(
    ("role", "overrides", "fix"),
    [
        ("gpu_stack", {"gpu_stack_driver_version": "580.95.05"}, "no older one for debian-13"),
        ("slurm", {"slurm_version": "25.11.5"}, "write a release of 24.11,"),
        ("slurm", {"slurm_packages": "schedmd"}, "debian-13 gets its own packages"),
    ],
)
def test_a_refusal_says_what_the_system_has(role, overrides, fix):
    with pytest.raises(RenderError, match=fix):
        files_of(design(os="debian-13"), "t-gpu0001", role, **overrides)


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("  keyring:", "  key_ring:", "apt.keyring is missing"),
        ("resolver: file", "resolver: dnsmasq", "resolver is not one of resolved, file"),
        ("suites: [anvil, anvil-updates]", "suites: anvil", "apt.suites is not a list"),
    ],
)
def test_a_mistake_in_a_systems_file_is_named(tmp_path, old, new, mistake):
    path = tmp_path / "acme-1.yml"
    path.write_text(new_system().replace(old, new))
    with pytest.raises(loader.OperatingSystemError, match=rf"acme-1\.yml .*{mistake}"):
        loader.read(path)

"""Release 0.1.0 as a baseline: a checkout of it, which shares this one's Python and kubernetes.core."""

import subprocess
from functools import cache

from tests.support.helpers import ROOT

COMMIT = "2024f2c"


@cache
def checkout():
    folder = ROOT / ".build/release-0.1.0"
    collections = folder / ".build/collections/ansible_collections"
    if not (collections / "kubernetes").exists():
        (collections / "railyard").mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True, check=True).stdout
        subprocess.run(["tar", "--extract", "--directory", folder], input=archive, check=True)
        (collections / "railyard/cluster").unlink(missing_ok=True)
        (collections / "railyard/cluster").symlink_to(folder)
        (collections / "kubernetes").symlink_to(ROOT / ".build/collections/ansible_collections/kubernetes")
    return folder


def settings(root):
    """The environment in which Ansible runs the playbooks of this checkout."""
    return {"ANSIBLE_CONFIG": str(root / "ansible.cfg"), "ANSIBLE_COLLECTIONS_PATH": str(root / ".build/collections")}

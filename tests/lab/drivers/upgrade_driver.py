"""The cluster as release 0.1.0 built it, in the lab of inventories/lab/upgrade.yml."""

import json
import shutil

import yaml

from tests.support import release
from tests.support.helpers import ansible

from ..core import first_boot
from ..core.common import LAB, write
from ..services import archive, internet, mirror
from . import lifecycle_driver
from .driver import on, play
from .health_driver import SERVICES

OLD_SITE = LAB / "old"
OLD_BUNDLE = OLD_SITE / "bundle"
SPEC = LAB / "upgrade.yml"
BUNDLE = LAB / "upgrade-bundle"
# The lab's variables expect that archive at the services host's own address.
_FETCH_NCCL_TESTS = """
from urllib.request import urlretrieve
urlretrieve("http://127.0.0.1:8080/nccl-tests.tar.gz", "nccl-tests.tar.gz")
"""


def run(playbook, *options, **keywords):
    """A playbook of this release, with the planned bundle. The lab cannot wait for the notice period."""
    approved = {"railyard_approved": str(BUNDLE), "railyard_emergency": "The upgrade"}
    return play(playbook, *options, spec=SPEC, **approved, **keywords)


def run_old(playbook, *options, **variables):
    """A playbook of 0.1.0, with the lab's variables of that release."""
    given = json.dumps({"lab_folder": str(LAB), **variables})
    command = (f"railyard.cluster.{playbook}", "-i", OLD_SITE / "cluster.yml", "-e", given, *options)
    done = ansible("ansible-playbook", *command, **release.settings(release.checkout()))
    assert done.returncode == 0, done.stdout[-6000:]


def _serve_old_release():
    """It takes Slurm only from a flat repository, and DOCA's key from a file of its former name."""
    with mirror.signer() as gpg:
        archive.flat_repository(gpg, mirror.WWW / "slurm/pool", mirror.WWW / "slurm/key.asc", "Slurm", ())
        archive.publish_key(gpg, mirror.WWW / "doca/3.2.1/debian13/x86_64/GPG-KEY-Mellanox.pub")


def _write_old_site():
    spec = yaml.safe_load(SPEC.read_bytes())
    del spec["offsite"]  # The upgrade adds it.
    write(OLD_SITE / "cluster.yml", yaml.safe_dump(spec))
    shutil.copy(first_boot.SHEET, OLD_SITE)
    shutil.copytree(LAB / "host_vars", OLD_SITE / "host_vars")
    shutil.copytree(release.checkout() / "inventories/lab/group_vars", OLD_SITE / "group_vars")


def build_with_old_release():
    """In the order of its guide. The lab's nodes come with their system, and its routers have no BMC."""
    _serve_old_release()
    lifecycle_driver.prepare(SPEC)
    internet.start_cache()
    _write_old_site()
    run_old("render", railyard_output=str(OLD_BUNDLE))
    approved = {"railyard_approved": str(OLD_BUNDLE)}
    run_old("services", **approved)
    run_old("bmc", "--limit", "nodes", **approved)
    run_old("switches", **approved)
    run_old("site", railyard_allow_reboot=True, **approved)
    run_old("telemetry", **approved)
    shutil.copy(OLD_SITE / "lab-approved.json", LAB)
    on(SERVICES, f"cd /var/www/html; python3 -c '{_FETCH_NCCL_TESTS}'")

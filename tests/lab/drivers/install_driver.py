"""What the `install` scenario does with its server under QEMU."""

import shutil
import subprocess
from contextlib import contextmanager

from plugins.module_utils.bmc import redfish
from plugins.module_utils.core.errors import NodeError

from ..core import first_boot, lifecycle, processes, wiring
from ..core.common import LAB, address, ip_of, services_host
from .driver import eventually, on, play

SERVER, SERVICES = "lab-cpu0001", services_host()
FOLDER = LAB / SERVER
CABLE = "uefi0"
MEBIBYTES = {"BOOT1": 3072, "BOOT2": 3072, "DATA3": 4096, "SATA4": 64}  # By serial.
# The emulator has no time servers and no BlueField, and an image has no account but the admins'.
VARIABLES = {"bmc_sets_time": False, "bmc_bluefield_is_secured": True, "ansible_user": "ops", "bmc_boot_seconds": 900}
VARIABLES["ansible_timeout"] = 120  # An emulated guest is slow to answer.
# The guest has none of the design's cards.
STAGES = ("preflight", "sources", "base", "nics", "gpus", "networks", "restart", "storage", "slurm", "health")


def drive(serial):
    return FOLDER / f"{serial}.drive"


def run(playbook, *options, limit=SERVER, **variables):
    meant = {"railyard_confirm": "lab"} if playbook in ("install", "erase") else {}
    return play(playbook, *options, spec=first_boot.SPEC, limit=limit, **VARIABLES | meant | variables)


def install(*options, **variables):
    return run("install", f"--skip-tags={','.join(STAGES)}", *options, **variables)


def inside(script):
    argv = [*lifecycle.ssh(SERVER, "ops")[:-1], "-oConnectTimeout=60", lifecycle.ssh(SERVER, "ops")[-1]]
    done = subprocess.run([*argv, "sudo bash -e"], input=script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def system():
    try:
        return redfish.System(redfish.Bmc(ip_of(SERVER, "bmc"), "admin", "", redfish.trusting(check=False), tries=1))
    except NodeError as error:
        raise AssertionError(error) from None


def is_off():
    assert system().page["PowerState"] == "Off"


@contextmanager
def blank_server():
    """The guest, in place of the node's container. dnsmasq also answers on its own link, which has no relay."""
    processes.end(SERVER)
    wiring.unplug(SERVER)
    shutil.rmtree(FOLDER)
    FOLDER.mkdir()
    shutil.copy("/usr/share/OVMF/OVMF_VARS_4M.ms.fd", FOLDER / "variables.fd")
    for serial, size in MEBIBYTES.items():
        with open(drive(serial), "wb") as blank:
            blank.truncate(size << 20)
    bridge = wiring.bridge_of(address(SERVER, "mgmt0").gateway)
    on(SERVICES, f"echo interface={bridge} > /etc/dnsmasq.d/lab.conf; systemctl restart dnsmasq")
    on(SERVICES, f"rm -f /var/lib/railyard/bmc/{SERVER}.json")
    processes.spawn(SERVER, "tests.lab.services.uefi_server", SERVER)
    try:
        eventually(is_off)
        yield
    finally:
        processes.end(SERVER)

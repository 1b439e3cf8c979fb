"""Builds the lab, reinstalls its nodes, and removes it."""

import json
import os
import secrets
import shutil
import subprocess
import time
from dataclasses import replace

from plugins.plugin_utils.variables import telemetry as telemetry_variables

from ..fakes import bmc, installer, packages, subiquity
from ..fakes.hardware import FSTAB, Hardware
from ..services import mirror
from . import customer, image, machine, processes, wiring
from .common import (
    IMAGE,
    INVENTORY,
    LAB,
    ROOT,
    USUAL,
    LabError,
    design,
    device,
    ip_of,
    is_server,
    management_port,
    nodes,
    oob_switches,
    routers,
    run,
    services_host,
    switches,
    variant,
    write,
)


def up():
    """A lab with freshly installed nodes, in place of any earlier one."""
    machine.prepare()
    down()
    os.umask(0o022)
    image.build()
    print("Building the mirror, the cables and the containers", flush=True)
    LAB.mkdir(mode=0o700)
    mirror.build()
    _credentials()
    _site_layer()
    wiring.build()
    processes.spawn("mirror", "tests.lab.services.mirror")
    (LAB / "shared").mkdir()  # Stands for a shared file system.
    (LAB / "group_vars").symlink_to(USUAL.with_name("group_vars"))
    for path in ROOT.glob("molecule/*/spec.yml"):
        variant(path.parent.name)
    list_reporting_devices(design())
    write(LAB / "sheet.csv", "Name,Serial\n")
    for name in (others := [*(box.name for box in (*switches(), *routers())), services_host()]):
        start(name, {})
    for node in nodes():
        _install(node)
    wait_for(*others, *(node.name for node in nodes()))


def build():
    """Switches and nodes as the `nodes` scenario leaves them, unless they are."""
    states = (LAB / node.name / "upper/var/lib/railyard/roce.json" for node in nodes())
    if not all(state.exists() and json.loads(state.read_bytes())["served"] for state in states):
        print("Building the switches and the nodes", flush=True)
        for playbook in ("switches", "site"):
            options = ("-i", INVENTORY, "-e", "railyard_allow_reboot=true")
            run(*wiring.enter(), "ansible-playbook", f"railyard.cluster.{playbook}", *options, cwd=ROOT)


def down():
    if os.geteuid():
        raise LabError("Removing the lab takes root. Try again with sudo.")
    processes.end()
    wiring.remove()
    if LAB.exists():
        shutil.rmtree(LAB)


def reinstall(*names):
    """Blank disks and factory firmware."""
    for name in names:
        processes.end(name)
        wiring.unplug(name)
        shutil.rmtree(LAB / name)
        _install(device(name))
    wait_for(*names)


def put_in_spare(name, password=None):
    """Another device in this one's place. A switch is as ZTP leaves it."""
    processes.end(name)
    shutil.rmtree(LAB / name)
    if device(name).is_switch:
        installer.give_own_key(name)
        start(name, {})
        return
    wiring.unplug(name)
    write(LAB / name / "bmc_password", password, 0o600)
    bmc.certify([ip_of(name, "bmc")], LAB / name / "bmc.crt", LAB / name / "bmc.key")
    _install(device(name))


def ssh(name, user=image.USER):
    host = ip_of(name, management_port(name))
    return [*wiring.enter(), "ssh", "-F", str(LAB / "ssh_config"), f"{user}@{host}"]


def _has_booted(name):
    """It does not use `--wait`, which can miss the end of the boot and then never returns."""
    asking = [*ssh(name), "systemctl is-system-running"]
    state = subprocess.run(asking, input="", capture_output=True, text=True, check=False).stdout
    return state.strip() in ("running", "degraded")


def wait_for(*names):
    deadline = time.monotonic() + 180
    for name in names:
        while not _has_booted(name):
            if time.monotonic() > deadline:
                raise LabError(f"{name} does not boot:\n{(LAB / f'{name}.log').read_text()[-3000:]}")
            time.sleep(0.5)


def _install(node):
    Hardware(node).manufacture()
    start(node.name, {"etc/fstab": FSTAB})


def start(name, files):
    for folder in ("upper", "work", "root"):
        (LAB / name / folder).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write(LAB / name / "upper" / path, content)
    if is_server(name):
        subiquity.leave_files(name)
    processes.spawn(name, "tests.lab.core.container", name)


def _credentials():
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", LAB / "id_ed25519")
    write(LAB / "known_hosts", "* " + (IMAGE / "root/etc/ssh/ssh_host_ed25519_key.pub").read_text())
    write(
        LAB / "ssh_config",
        f'IdentityFile "{LAB}/id_ed25519"\nUserKnownHostsFile "{LAB}/known_hosts"\n'
        "IdentitiesOnly yes\nUpdateHostKeys no\nBatchMode yes\nConnectTimeout 5\nServerAliveInterval 5\n",
    )
    write(LAB / "bmc_password", secrets.token_hex(8), 0o600)
    if INVENTORY.stem == "repair":
        write(LAB / "bgp_is_signed", "")
    write(LAB / "bgp_password", secrets.token_hex(8), 0o600)
    write(LAB / "offsite_password", secrets.token_hex(16), 0o600)
    bmc.certify([ip_of(node.name, "bmc") for node in nodes()], LAB / "bmc.crt", LAB / "bmc.key")
    customer.make_credentials()


def list_reporting_devices(plan):
    """The design's list for Prometheus, without the out-of-band switches. They do not run, and would raise alerts."""
    with_telemetry = replace(plan, spec=replace(plan.spec, telemetry=True))
    devices = telemetry_variables.of_groups(with_telemetry)["services_hosts"]["telemetry_devices"]
    absent = {box.name for box in oob_switches()}
    write(LAB / "telemetry_devices.json", json.dumps([each for each in devices if each["name"] not in absent]))


def _site_layer():
    """What this lab's installer adds to the image."""
    site, keyring = LAB / "site", "/usr/share/keyrings/lab.gpg"
    write(
        site / "etc/ssh/sshd_config.d/50-installer.conf",
        f"Match User {image.USER}\n  AuthorizedKeysFile /etc/ssh/lab\n",
    )
    write(site / "etc/ssh/lab", (LAB / "id_ed25519.pub").read_text())
    write(site / keyring[1:], mirror.KEYRING.read_bytes())
    sources = (
        f"deb [signed-by={keyring}] {design().spec.mirrors.os}{end} trixie{end} main\n" for end in ("", "-security")
    )
    write(site / "etc/apt/sources.list", "".join(sources))
    # A container has no boot loader, and a veth has no optics and no RDMA.
    tools = {"usr/sbin": ("update-grub", "update-initramfs"), "usr/local/sbin": ("ibstat",)}
    tools["usr/lib/simulated"] = ("ethtool",)
    write(site / "usr/local/sbin/ethtool", (packages.STANDINS / "ethtool.sh").read_text(), 0o755)
    for name, folder in ((name, where) for where in tools for name in tools[where]):
        for path, content in packages.tool(name, folder).items():
            write(site / path, content, 0o755)

"""Compares a server with what its model promises."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from ..core import commands
from ..core.node_state import NodeState
from ..core.results import Outcome, verdict
from ..hardware import pci, places
from ..hardware.pci import Device
from ..packages import apt
from ..system import systemd
from . import card_search

CPUINFO = Path("/proc/cpuinfo")
MEMINFO = Path("/proc/meminfo")
_APART = "gb300"  # Its GPUs and NICs are in PCI domains of their own, so the tree does not pair them.
VISIBLE_MEMORY = 0.96  # Firmware and the kernel keep about 2%. One missing module of 24 takes 4% more.
_RIVALS = {  # The other scheduler's role, its service on a node, and how to retire that.
    "slurm": ("kubernetes", "kubelet", "run `kubeadm reset` and `systemctl disable --now kubelet`"),
    "kubernetes": ("slurm", "slurmd", "run `systemctl disable --now slurmd`"),
}


def system(wanted_os: str, architecture: str = "x86_64") -> Iterator[str]:
    release = platform.freedesktop_os_release()
    if (found := f"{release['ID']}-{release.get('VERSION_ID')}") != wanted_os:
        yield f"OS: {found}, not {wanted_os}. Fix: reinstall it, or set `os` in the spec"
    if platform.machine() != architecture:
        yield f"CPU: {platform.machine()}, not {architecture}"
    if commands.installed("apt-cache"):
        headers = apt.running_kernel_headers()
        if headers not in apt.installed():
            # A node that has never fetched its package lists knows no headers at all, which proves nothing.
            known = commands.run(["apt-cache", "pkgnames", "linux-headers-"]).split()
            if known and not apt.offered([headers])[headers]:
                yield f"kernel headers: {headers} is neither installed nor on offer. Fix: boot a current kernel"


def visible_memory_gb() -> float:
    return int(MEMINFO.read_text().partition("MemTotal:")[2].split()[0]) / 2**20


def capacity(threads: int, memory_gb: int, nvme_tb: float) -> Iterator[str]:
    found_threads = len(re.findall(r"^processor\s", CPUINFO.read_text(), re.MULTILINE))
    if found_threads < threads:
        yield f"CPU: {found_threads} threads, not {threads}"
    if (found_gb := visible_memory_gb()) < memory_gb * VISIBLE_MEMORY:
        yield f"memory: {found_gb:.0f} GB, not {memory_gb}"
    if (found_tb := round(pci.nvme_bytes() / 1e12, 2)) < nvme_tb:
        yield f"NVMe: {found_tb:g} TB, not {nvme_tb:g}"


def _card(devices: Mapping[str, Device], address: str, model: str, what: str) -> Iterator[str]:
    device = devices.get(address)
    if device and pci.manages_nvswitch(address):
        yield f"{what}: {address} is the NVSwitches' own card, not a {model} for the network"
    elif not device or model not in (device.model, device.id):
        found = f"a {device.model}" if device else "nothing"
        alike = [other.address for other in usable(devices, model)]
        elsewhere = f" (there is one at {', '.join(alike)})" if 0 < len(alike) <= 3 else ""
        yield f"{what}: {found} at {address}, where a {model} belongs{elsewhere}"


def usable(devices: Mapping[str, Device], model: str) -> list[Device]:
    return [
        device
        for device in devices.values()
        if device.model == model and device.address.endswith(".0") and not pci.manages_nvswitch(device.address)
    ]


def cards(devices: Mapping[str, Device], wanted: Sequence[Mapping[str, str]]) -> Iterator[str]:
    for card in wanted:
        yield from _card(devices, card["pci"], card["model"], "NIC")


def rails(devices: Mapping[str, Device], wanted: Sequence[Mapping[str, str]], model: str = "b300") -> Iterator[str]:
    gpus = [device for device in devices.values() if device.is_gpu]
    if wanted and len(gpus) != len(wanted):
        yield f"GPUs: {len(gpus)}, not {len(wanted)}"
    if wanted and model not in pci.MODELS.values() and ":" not in model:
        ids = ", ".join(sorted({gpu.id for gpu in gpus})) or "none"
        yield (
            f"GPUs: the PCI id of a {model} is not known, and this node has {ids}. "
            "Fix: set preflight_gpu to the id, and gpu_stack_driver_version to a driver that knows it"
        )
        return
    nics = [devices[rail["nic"]] for rail in wanted if rail.get("nic") in devices]
    for number, rail in enumerate(wanted):
        yield from _card(devices, rail["gpu"], model, f"GPU {number}")
        gpu = devices.get(rail["gpu"])
        nic = devices.get(rail.get("nic", ""))
        if gpu and nic and model != _APART and gpu.closeness(nic) < max(1, *map(gpu.closeness, nics)):
            yield f"GPU {number}: {gpu.address} is not beside its NIC {nic.address} in the PCI tree"


def layout(devices: Mapping[str, Device], model: str | None = "connectx-8") -> list[dict[str, str]]:
    """Each GPU with the nearest such NIC that shares a bridge with it and is still free. With no model, alone."""
    if not model:
        return [{"gpu": device.address} for device in devices.values() if device.is_gpu]
    free = usable(devices, model)
    pairs = []
    for gpu in (device for device in devices.values() if device.is_gpu):
        nic = max(free, key=gpu.closeness, default=None)
        if nic and gpu.closeness(nic):
            free.remove(nic)
            pairs.append({"gpu": gpu.address, "nic": nic.address})
    return pairs


def former_scheduler(scheduler: str) -> Iterator[str]:
    """Finds the other scheduler still running. Both would give out the same GPUs, and a hold would reach one."""
    if scheduler not in _RIVALS:
        return
    role, unit, fix = _RIVALS[scheduler]
    if NodeState.load(role).files and systemd.is_active(unit):
        yield f"{unit} still runs, but the spec has scheduler: {scheduler}. Fix: let its work end, and then {fix}"


class Params(TypedDict):
    os: str
    architecture: str
    gpu: str
    threads: int
    memory_gb: int
    nvme_tb: float
    cards: list[dict[str, str]]
    rails: list[dict[str, str]]
    management: str | None
    scheduler: str


def card_faults(devices: Mapping[str, pci.Device], wanted: card_search.Wanted, gpu: str) -> list[str]:
    searched = card_search.search(devices, wanted)
    if searched.gone:
        gone = ", ".join(map(places.describe, searched.gone))
        fix = f"mend it. If this is another server now, remove {places.RECORD} and run site"
        return [f"missing from the PCI bus: {gone}. Fix: {fix}", *searched.problems]
    if searched.problems:
        return searched.problems
    wanted_cards = [{"pci": searched.address(name), "model": model or ""} for name, model in wanted.models.items()]
    wanted_rails = [{part: searched.address(name) for part, name in rail.items()} for rail in wanted.rails]
    faults = [*cards(devices, wanted_cards), *rails(devices, wanted_rails, gpu)]
    nic = next((wanted.models.get(rail["nic"], "connectx-8") for rail in wanted.rails if "nic" in rail), None)
    found = layout(devices, nic) if faults else []
    if len(found) == len(wanted_rails) and any(pair not in wanted_rails for pair in found):
        faults.append(
            f"If this model is laid out differently, set servers.gpu.rails in the spec to {json.dumps(found)}"
        )
    return faults


def inspect(params: Params) -> Outcome:
    wanted = card_search.Wanted.of_node(params["cards"], params["rails"], params["management"])
    faults = [
        *system(params["os"], params["architecture"]),
        *capacity(params["threads"], params["memory_gb"], params["nvme_tb"]),
        *card_faults(pci.devices(), wanted, params["gpu"]),
        *former_scheduler(params["scheduler"]),
    ]
    return verdict("This node is not what the spec promises, so it was left unchanged", faults)

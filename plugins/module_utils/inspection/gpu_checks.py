"""What must hold on a GPU node before it is called built."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from ..core import commands
from ..core.results import Outcome, verdict
from ..hardware import nvidia_smi, pci, places
from ..hardware.nvidia_smi import Gpu
from ..system import systemd

IMEX_CHANNEL = Path("/dev/nvidia-caps-imex-channels/channel0")


def fabric_manager_version() -> str:
    return commands.run(["nv-fabricmanager", "--version"]).rpartition(":")[2].strip()


def driver(addresses: Sequence[str], version: str, rdma: str, *, fabric_manager: bool = True) -> Iterator[str]:
    """The loaded kernel module against the pinned set. These faults do not pass with time."""
    modules = (pci.DEVICES / places.address(address) / "driver/module" for address in addresses)
    module = next((module for module in modules if (module / "version").exists()), None)
    if module is None:
        yield "the NVIDIA driver is not loaded. Fix: read `dkms status` and the kernel log, and mind Secure Boot"
        return
    loaded = (module / "version").read_text().strip()
    fix = "Fix: rerun with -e railyard_allow_reboot=true, or reboot the node"
    if fabric_manager:
        manager = fabric_manager_version()
        if not loaded == manager == version:
            yield f"the loaded driver is {loaded} and Fabric Manager is {manager}, but both must be {version}. {fix}"
    elif loaded != version:
        yield f"the loaded driver is {loaded}, but must be {version}. {fix}"
    if "P" in (module / "taint").read_text():
        yield "the proprietary kernel module is loaded, but Blackwell and dma-buf need the open one"
    if rdma == "peermem" and not (module / "holders/nvidia_peermem").exists():
        yield "nvidia_peermem is not loaded, so GPUDirect RDMA would fall back to host memory"


def imex() -> Iterator[str]:
    """The faults of IMEX, whose service ends at once beside a driver of another version."""
    if not systemd.is_active("nvidia-imex.service"):
        yield "IMEX does not run, so NVLink does not reach the other trays. Fix: read `journalctl -u nvidia-imex`"
    if not IMEX_CHANNEL.exists():
        yield f"{IMEX_CHANNEL} is missing. Fix: reboot the node, so that the driver makes it"


def query() -> tuple[list[Gpu], list[str]]:
    done = commands.run_unchecked(["nvidia-smi", f"--query-gpu={nvidia_smi.QUERY}", "--format=csv,noheader"])
    faults = [f"nvidia-smi: {commands.output_tail(done)}"] if done.returncode else []
    return nvidia_smi.gpus(done.stdout), faults


def presence(found: Sequence[Gpu], addresses: Sequence[str]) -> Iterator[str]:
    """The GPUs that are missing or not persistent. Fabric Manager reports success even with one missing."""
    seen = {gpu.pci for gpu in found}
    if missing := [places.describe(address) for address in addresses if places.address(address) not in seen]:
        yield f"the driver sees {len(found)} GPUs, not {len(addresses)}: {', '.join(missing)} is missing"
    for gpu in found:
        if gpu.persistence != "Enabled":
            yield f"GPU {gpu.pci}: persistence mode is {gpu.persistence}"


def fabric(nvlinks: int) -> list[str]:
    found, faults = query()
    links = nvidia_smi.active_nvlinks(commands.run_unchecked(["nvidia-smi", "nvlink", "--status"]).stdout)
    for index, gpu in enumerate(found):
        if (gpu.fabric_state, gpu.fabric_status) != ("Completed", "Success"):
            faults.append(f"GPU {gpu.pci}: the NVLink fabric is '{gpu.fabric_state}', status '{gpu.fabric_status}'")
        if links.get(index, 0) != nvlinks:
            faults.append(f"GPU {gpu.pci}: {links.get(index, 0)} NVLinks are up, not {nvlinks}")
    return faults


class Params(TypedDict):
    gpus: list[str]
    version: str
    domain: str
    nvlinks: int
    rdma: str
    timeout: int


def prove(params: Params) -> Outcome:
    found, faults = query()
    domain = params["domain"]
    faults += driver(params["gpus"], params["version"], params["rdma"], fabric_manager=domain == "board")
    if found or not faults:
        faults += presence(found, params["gpus"])
    if domain == "rack":
        faults += imex()
    if domain != "none" and not faults:
        faults = commands.wait_until_ok(lambda: fabric(params["nvlinks"]), params["timeout"])
    return verdict("The GPUs are not ready", faults)

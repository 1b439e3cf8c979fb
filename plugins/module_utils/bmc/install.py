"""Boots a server into the installer, once. The installer reports to the web server, and powers off when it is done."""

from __future__ import annotations

import io
import json
import shutil
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from ..core import commands, files
from ..core.errors import NodeError
from ..installer import job
from ..installer.job import Job, Server, Site
from . import identity
from .boot import boot_once
from .media import load
from .redfish import System
from .session import Params

SERVERS = Path("/etc/railyard/installer.json")
PROGRAM = Path("/usr/local/lib/railyard/installer")
ARMED = Path("/run/railyard-armed")
PROGRESS = Path("/var/log/nginx/progress.log")
JOB = "job.pyz"
_MAIN = "from railyard.installer.main import main\nmain()\n"
_POLL_SECONDS = 2
_REFUSALS = {
    job.NO_DISK: "No disk fits the rule, so none was touched. Fix: set boot_disk_gb or boot_disk_model under servers",
    job.HAS_DATA: "The disk that fits the rule holds data but no system, so it was not touched. Fix: wipe it",
    job.HAS_SYSTEM: "The boot disk has a system, so it was not touched. Fix: add -e railyard_reinstall=true",
    job.DAMAGED: (
        "The image does not have its recorded checksum, so no disk was touched. "
        "Fix: restore its folder in /var/www/html/os, or delete that to have it built anew"
    ),
    job.STRANGER: (
        "The server that booted with this row's MAC has neither the serial nor the UUID that the BMC reports, so none "
        "of its disks was touched. Fix: correct the MAC in the sheet, and run services"
    ),
}

Reports = dict[str, list[str]]  # The details that came with each step.


class _Servers(TypedDict):
    site: Site
    servers: list[Server]


class Installer(NamedTuple):
    """`network_files` are what the firmware and GRUB ask TFTP for, by their names."""

    network_files: Mapping[str, files.Content]
    disc_url: str


def job_for(task: Literal["install", "erase"], system: System, params: Params) -> Job:
    device = params["device"]
    identity.require_serial(device, params["identity"].get("serial", ""))
    if not params["identity"].get("mac"):
        raise NodeError(f"sheet: has no MAC for {device}. Fix: add it, and run services.")
    known: _Servers | None = json.loads(SERVERS.read_bytes()) if SERVERS.exists() else None
    server = next((each for each in known["servers"] if each["name"] == device), None) if known else None
    if not (known and server):
        raise NodeError(f"The services host does not know how to install {device}. Fix: run the services playbook.")
    return Job(
        task=task,
        services_address=params["services_address"],
        serials=identity.serials(system.page),
        uuids=identity.uuids(system.page),
        server=server,
        site=known["site"],
        may_erase=False,
    )


def _packed(given: Job) -> bytes:
    """The installer's program with its job, as one file that Python runs."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", _MAIN)
        archive.writestr(job.FILE, json.dumps(given))
        archive.writestr("railyard/__init__.py", "")
        for package in ("core", "installer"):
            archive.writestr(f"railyard/{package}/__init__.py", "")
            for path in PROGRAM.glob(f"{package}/*.py"):
                archive.write(path, f"railyard/{package}/{path.name}")
    return content.getvalue()


@contextmanager
def _armed(device: str, address: str, seconds: int, offered: Mapping[str, files.Content]) -> Iterator[None]:
    """Offers these files to one server during the block. A timer takes them away too, should this process be killed."""
    folder = ARMED / address
    timer = f"railyard-disarm-{device}"
    commands.run_unchecked(["systemctl", "stop", f"{timer}.timer"])
    commands.run(["systemd-run", "--collect", f"--unit={timer}", f"--on-active={seconds}", "rm", "-rf", str(folder)])
    try:
        for name, content in offered.items():
            for parent in (ARMED, folder, (folder / name).parent):
                parent.mkdir(exist_ok=True)
                parent.chmod(0o755)
            files.write(folder / name, content, mode=0o644)
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        commands.run_unchecked(["systemctl", "stop", f"{timer}.timer"])


def _reported(address: str, since: float) -> Reports:
    reports: Reports = defaultdict(list)
    for log in filter(Path.exists, (PROGRESS.with_name(f"{PROGRESS.name}.1"), PROGRESS)):
        for words in map(str.split, log.read_text(errors="replace").splitlines()):
            if len(words) > 2 and words[1] == address and float(words[0]) >= since:
                step, _, details = words[2].removeprefix("/progress/").partition("/")
                reports[step].append(details)
    return dict(reports)


def _await(step: str, address: str, since: float, seconds: float, otherwise: str) -> Reports:
    deadline = time.monotonic() + seconds
    while step not in (reports := _reported(address, since)):
        for name, refusal in _REFUSALS.items():
            if name in reports:
                raise NodeError(f"{refusal}.")
        if job.FAILED in reports:
            raise NodeError(f"The installer has failed: {job.unpacked(reports[job.FAILED][0])}")
        if time.monotonic() > deadline:
            raise NodeError(f"After {seconds:g} s {otherwise}.")
        time.sleep(_POLL_SECONDS)
    return reports


def _boot_from_disk_again(system: System) -> list[str]:
    """Some BMCs keep an override that was meant for once. Returns warnings."""
    try:
        if system.bmc.get(system.path).get("Boot", {}).get("BootSourceOverrideEnabled") == "Continuous":
            boot_once(system, "Hdd")
    except NodeError as error:  # The work is done, and the installer is no longer offered.
        return [f"The server may keep trying the network first. {error}"]
    return []


def run(
    system: System, params: Params, installer: Installer, given: Job, on_erasing: Callable[[], None]
) -> tuple[Reports, list[str]]:
    """Has the installer do its job, and leaves the server off. Returns its reports, and warnings for the operator."""
    address = params["host_address"]
    by_media = params["install_by"] == "media"
    seconds = params["install_seconds"] if given["task"] == "install" else params["erase_seconds"]
    system.power_off(params["shutdown_seconds"])
    try:
        if by_media:
            load(system, installer.disc_url)
        boot_once(system, "Cd" if by_media else "Pxe")
        offered = {JOB: _packed(given), **({} if by_media else installer.network_files)}
        with _armed(params["device"], address, params["boot_seconds"] + 120, offered):
            since = time.time()
            system.power_on()
            silent = "the server has not asked for the installer. Fix: check its MAC in the sheet, and rerun services"
            _await(job.BOOTED, address, since, params["boot_seconds"], silent)
        _await(
            job.ERASING, address, since, seconds, "the installer has not reached the disks. See the server's console"
        )
        on_erasing()
        reports = _await(job.DONE, address, since, seconds, "the installer has not finished. See the server's console")
        if not system.reaches("Off", 600):
            raise NodeError("The installer is done, but has not powered off. See the server's console.")
    finally:
        if by_media:
            with suppress(NodeError):  # It would hide the cause, and the disc alone does nothing.
                load(system, None)
    warnings = [str(job.unpacked(details)) for details in reports.get(job.WARNING, ())]
    return reports, warnings + _boot_from_disk_again(system)

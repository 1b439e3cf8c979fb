"""The installer's program. The services host packs it with a job, for as long as it waits for that server.

Usage: python3 JOB.pyz MAC, with the MAC address of the port that has reached the services host.
"""

from __future__ import annotations

import json
import sys
import traceback
import zipfile
from pathlib import Path

from ..core import commands, shapes, web
from ..core.errors import RailyardError
from . import boot_disks, erasure, job, new_system
from .job import Job, RefusalError

DMI = Path("/sys/class/dmi/id")
_MAX_DETAILS = 1500  # nginx takes a line of 8 KB.


def report(given: Job, step: str, details: object = None) -> None:
    print(f"railyard: {step} {details or ''}", flush=True)
    path = step if details is None else f"{step}/{job.packed(details)}"

    def faults() -> list[str]:
        try:
            web.request(f"http://{given['services_address']}/progress/{path}")
        except web.NoAnswerError as error:
            return [str(error)]
        return []

    unsent = commands.wait_until_ok(faults, 120)
    if unsent:
        raise web.NoAnswerError(unsent[0])


def _dmi(name: str) -> str:
    path = DMI / name
    return path.read_text(errors="replace").strip() if path.exists() else ""


def is_meant_for_this_server(given: Job) -> bool:
    return _dmi("product_serial") in given["serials"] or _dmi("product_uuid").lower() in given["uuids"]


def _install(given: Job, mac: str) -> None:
    chosen = boot_disks.choose(given["server"], given["site"]["least_gb"], may_erase=given["may_erase"])
    archive = new_system.fetch(given["image"])
    for warning in chosen.warnings:
        report(given, job.WARNING, warning)
    report(given, job.ERASING)
    new_system.write(given, archive, chosen.names, mac)


def _erase(given: Job) -> None:
    drives = erasure.drives()
    report(given, job.ERASING)
    for result in commands.in_parallel(erasure.erase, drives):
        report(given, job.DRIVE, result)


def run(given: Job, mac: str) -> None:
    try:
        if not is_meant_for_this_server(given):
            raise RefusalError(job.STRANGER)
        report(given, job.BOOTED)
        if given["task"] == "install":
            _install(given, mac)
        else:
            _erase(given)
    except RefusalError as refusal:
        report(given, str(refusal))
    except (RailyardError, OSError) as error:
        report(given, job.FAILED, str(error)[-_MAX_DETAILS:])
    except Exception:  # Or the operator would wait an hour for nothing.
        report(given, job.FAILED, traceback.format_exc()[-_MAX_DETAILS:])
    else:
        report(given, job.DONE)


def main() -> None:
    with zipfile.ZipFile(sys.argv[0]) as archive:
        given = shapes.checked(json.loads(archive.read(job.FILE)), Job)
    run(given, sys.argv[1])

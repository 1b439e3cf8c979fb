"""The steps of the `bmc` module that boot the installer: `install` and `erase`."""

from __future__ import annotations

import time
from functools import partial

from ..bmc import bluefield, install, secure_boot, server_state, settings, tenant
from ..bmc.redfish import System
from ..bmc.session import Params, Session
from ..core.errors import NodeError
from ..core.results import Outcome, take_steps, verdict
from ..imaging import signing_key, store
from ..installer import job
from ..installer.job import Erasure


def _installer(params: Params) -> install.Installer:
    record = store.require(params["installer"])
    folder = f"{store.URL_PATH}/{record['id']}"
    here = params["services_address"]
    loaders = {name: store.FOLDER / record["id"] / name for name in (store.SHIM, store.GRUB)}
    script = store.boot_script(f"(http,{here})/{folder}", record["kernel_line"])
    return install.Installer({**loaders, "grub/grub.cfg": script}, f"http://{here}/{folder}/{store.DISC}")


def _trusts_our_key(session: Session, system: System) -> bool:
    if session.params["key_is_enrolled"]:
        return True
    certificate = signing_key.certificate()
    is_noted = bool(session.serial) and session.record.get("enrolled") == [session.serial, certificate]
    return certificate is not None and (is_noted or secure_boot.has_certificate(system, certificate))


def _enrol(session: Session, system: System) -> None:
    session.changes.append("enrol the cluster's key for kernel modules")
    if not session.check_mode:
        certificate = signing_key.ensure()
        secure_boot.enrol(system, certificate)
        session.remember(enrolled=[session.serial, certificate])


def offer_key(session: Session, system: System) -> list[str]:
    """Enrols the key where Secure Boot is on and the BMC can. Returns warnings."""
    try:
        if secure_boot.is_enabled(system) and not _trusts_our_key(session, system) and secure_boot.can_enrol(system):
            _enrol(session, system)
    except NodeError as error:
        return [str(error)]
    return []


def _prepare_for_secure_boot(session: Session, system: System, image: store.Record | None) -> None:
    """Refuses a server on which a part of the build could not work, and enrols the key if the image needs it."""
    if not secure_boot.is_enabled(system):
        return
    faults = [f"{reason}, which the kernel then forbids" for reason in session.params["needs_raw_pci"]]
    needs_key = bool(image and image["signed_modules"]) and not _trusts_our_key(session, system)
    if needs_key and not secure_boot.can_enrol(system):
        path = signing_key.folder() / signing_key.CERTIFICATE
        faults.append(
            "its BMC cannot enrol the key that has signed the drivers. In the server's setup, add the services host's "
            f"{path} to the database db, and set bmc_key_is_enrolled: true"
        )
    verdict("This server has Secure Boot on, and was not installed. Fix: switch that off, or mend this", faults)
    if needs_key:
        _enrol(session, system)


def _write_image(session: Session, system: System, given: job.Job) -> list[str]:
    params = session.params
    image = store.require(params["image"])
    url = f"http://{params['services_address']}/{store.URL_PATH}/{image['id']}/{store.ARCHIVE}"
    given["image"] = job.Image(id=image["id"], url=url, sha256=image["sha256"], grub_options=image["grub_options"])
    given["may_erase"] = params["reinstall"] or params["replacing"] or session.record.get("erased", False)
    installer = _installer(params)
    session.audit.write("install", identity=params["identity"], image=image["id"])
    session.remember(holds=params["holds"] or session.record.get("holds", []), erasure=None)
    on_erasing = partial(session.remember, system=None, erased=True, fresh=True)
    _, warnings = install.run(system, params, installer, given, on_erasing)
    system.power_on()
    session.remember(system=session.serial, erased=False)
    return warnings


def install_system(session: Session, system: System) -> Outcome:
    """Installs a server. It counts as `fresh` until `settle`, so that a run that is cut off can be finished."""
    params = session.params
    warnings = []
    is_due = params["reinstall"] or not server_state.has_system(session)
    if is_due:
        given = install.job_for("install", system, params)
        settings.refuse_lockdown(system)
        _prepare_for_secure_boot(session, system, store.find(params["image"]) if params["image"] else None)
        if server_state.may_stop(session, system, "erase the boot disk, and install the system"):
            warnings = _write_image(session, system, given)
    return {
        "installs": is_due,
        "fresh": session.record.get("fresh", False),
        "holds": session.record.get("holds", []),
        "warnings": warnings,
    }


def _remove_tenant(session: Session, system: System, erasure: Erasure) -> None:
    """One that fails keeps neither the other nor the drives from being erased."""

    def of_the_server() -> list[str]:
        removed = take_steps(tenant.steps(system, session.params), check_mode=False)
        return [f"{what} of the BMC" for what in removed]

    for remove in (partial(bluefield.remove_tenant, session.params), of_the_server):
        try:
            erasure["removed"] += remove()
        except NodeError as error:
            erasure["faults"].append(str(error))


def _erase_drives(session: Session, system: System, given: job.Job) -> tuple[Erasure, list[str]]:
    params = session.params
    installer = _installer(params)
    session.audit.write("erase", identity=params["identity"])
    session.remember(erasure=None)
    erasure = Erasure(
        time="", by=params["by"], serial=session.serial, drives=[], drives_listed_by_bmc=0, removed=[], faults=[]
    )
    listed = tenant.listed_drives(system)  # Some BMCs know them only while the server is on.

    def on_erasing() -> None:
        session.remember(system=None, erased=True, fresh=False, holds=[])
        _remove_tenant(session, system, erasure)  # The customer's system has stopped, and the BlueField has power.
        listed.update(tenant.listed_drives(system))

    reports, warnings = install.run(system, params, installer, given, on_erasing)
    erasure["drives"] = list(map(job.erased_drive, dict.fromkeys(reports.get(job.DRIVE, ()))))
    erasure["drives_listed_by_bmc"] = len(listed)
    seen = {drive["serial"].upper() for drive in erasure["drives"]}
    if not seen:
        erasure["faults"].append("The installer has found no drive.")
    erasure["faults"] += [
        f"The BMC lists the drive {serial} ({name}), which the installer did not see. "
        "Fix: take it out of its RAID controller's array, or remove and destroy it."
        for serial, name in listed.items()
        if serial.upper() not in seen
    ]
    erasure["time"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return erasure, warnings


def erase(session: Session, system: System) -> Outcome:
    """Erases every drive, and leaves the server off. One whose clean erasure still stands is left alone."""
    last = session.record.get("erasure")
    if last and last["serial"] == session.serial and job.is_clean(last) and job.still_stands(last):
        return {"erasure": last}
    given = install.job_for("erase", system, session.params)
    settings.refuse_lockdown(system)
    if not server_state.may_stop(session, system, "erase every drive"):
        return {}
    erasure, warnings = _erase_drives(session, system, given)
    session.remember(erasure=erasure)
    return {"erasure": erasure, "warnings": warnings}

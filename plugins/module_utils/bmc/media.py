"""Puts an image into a BMC's virtual CD drive or takes it out, and reads that back."""

from __future__ import annotations

import re
from functools import partial
from urllib.parse import urlsplit

from ..core.errors import NodeError
from . import makers
from .makers import Maker
from .redfish import Bmc, System
from .redfish_replies import Page, RefusedError

_INSERT = "#VirtualMedia.InsertMedia"
_EJECT = "#VirtualMedia.EjectMedia"
_POLLS = 15


def _action(drive: Page, name: str) -> Page:
    return (drive.get("Actions") or {}).get(name) or {}


def _id(drive: Page) -> str:
    return str(drive.get("Id") or drive["@odata.id"].rstrip("/").rpartition("/")[2])


def cd_drives(system: System, maker: Maker) -> list[Page]:
    """The drives that take a CD, the likeliest first. A BMC lists them in any order, and boots from the lowest."""
    for owner in (system.page, system.manager()):
        slots = system.bmc.members(owner.get("VirtualMedia"))
        drives = [slot for slot in slots if {"CD", "DVD"} & set(slot.get("MediaTypes") or ())]
        drives = [drive for drive in drives if re.search(maker.media_slots, _id(drive))] or drives
        drives = [drive for drive in drives if _action(drive, _INSERT)] or drives
        if drives:
            return sorted(drives, key=lambda drive: re.sub(r"\d+", lambda digits: digits[0].zfill(4), _id(drive)))
    raise NodeError(f"The BMC {system.bmc.address} has no virtual CD drive. Fix: set bmc_install_by: network.")


def _is_loaded(bmc: Bmc, drive: Page) -> bool:
    """A Supermicro still names the image after an eject, so the name counts only where Inserted is missing."""
    page = bmc.get(drive["@odata.id"])
    if page.get("Inserted") is None:
        return bool(page.get("Image") or page.get("ImageName"))
    return bool(page["Inserted"])


def _eject(bmc: Bmc, drive: Page) -> None:
    if action := _action(drive, _EJECT):
        request = partial(bmc.send, "POST", action["target"], {})
    else:
        request = partial(bmc.patch, drive["@odata.id"], {"Image": None, "Inserted": False})
    bmc.ensure(f"empty the virtual drive {_id(drive)}", request, lambda: not _is_loaded(bmc, drive), _POLLS)


def _optional_parameters(drive: Page, image: str) -> Page:
    """What some BMCs need and others refuse. The web server asks for no login, so any will do."""
    return {
        "TransferProtocolType": urlsplit(image).scheme.upper(),
        "TransferMethod": "Stream",
        "MediaType": "CD" if "CD" in drive["MediaTypes"] else "DVD",
        "Inserted": True,
        "WriteProtected": True,
        "UserName": "anonymous",
        "Password": "anonymous",
    }


def _insert(bmc: Bmc, maker: Maker, drive: Page, image: str) -> None:
    """Sends what the BMC is known to need, and adds each parameter that a refusal names."""
    what = f"load {image} into the virtual drive {_id(drive)}"
    is_loaded = partial(_is_loaded, bmc, drive)
    action = _action(drive, _INSERT)
    if not action:
        body = {"Image": image, "Inserted": True, "WriteProtected": True}
        bmc.ensure(what, partial(bmc.patch, drive["@odata.id"], body), is_loaded, _POLLS)
        return

    optional = _optional_parameters(drive, image)
    described = bmc.find(action.get("@Redfish.ActionInfo")).get("Parameters", ())
    needed = {parameter.get("Name") for parameter in described if parameter.get("Required")}
    needed.update(maker.media_parameters)
    if "MediaType" in drive:
        needed.add("MediaType")
    while True:
        body = {"Image": image} | {name: value for name, value in optional.items() if name in needed}
        try:
            bmc.ensure(what, partial(bmc.send, "POST", action["target"], body), is_loaded, _POLLS)
            return
        except RefusedError as error:
            named = {name for name in optional if re.search(rf"\b{name}\b", str(error.reply.page))}
            if named <= needed or error.reply.status == 401:
                raise
            needed |= named


def _takes_no_url(error: RefusedError) -> bool:
    """Whether the refusal is about the drive, and not about the image."""
    ids = [str(message.get("MessageId")) for message in error.reply.messages]
    return error.reply.status in (405, 501) or any(name.endswith("ActionNotSupported") for name in ids)


def is_any_loaded(system: System) -> bool:
    return any(_is_loaded(system.bmc, drive) for drive in cd_drives(system, makers.identify(system.bmc)))


def load(system: System, image: str | None) -> None:
    """Empties the CD drives, so that no other disc is booted, and loads the image if there is one."""
    maker = makers.identify(system.bmc)
    drives = cd_drives(system, maker)
    for drive in drives:
        if _is_loaded(system.bmc, drive):
            _eject(system.bmc, drive)
    if not image:
        return
    for drive in drives:
        try:
            _insert(system.bmc, maker, drive, image)
            return
        except RefusedError as error:
            if drive is drives[-1] or not _takes_no_url(error):
                raise

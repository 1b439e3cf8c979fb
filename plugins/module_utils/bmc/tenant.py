"""Takes out of a BMC what a customer may have left there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..core.errors import NodeError
from ..core.results import Step
from . import accounts, media
from .redfish import Bmc, System
from .redfish_replies import Page, RefusedError
from .session import Params

_CLEAR = "#LogService.ClearLog"


def _remove_account(bmc: Bmc, account: Page) -> None:
    """A BMC with fixed slots for its accounts deletes none, and can only disable one."""
    try:
        bmc.send("DELETE", account["@odata.id"])
    except RefusedError as error:
        if error.reply.status == 401:
            raise
    if any(other["UserName"] == account["UserName"] for other in accounts.others(bmc)):
        accounts.disable(bmc, account)


def _has_disc(system: System) -> bool:
    try:
        return media.is_any_loaded(system)
    except NodeError:
        return False


def _accounts_to_remove(bmc: Bmc, params: Params) -> Iterator[Page]:
    """The maker's accounts that the provider has disabled stay as they are."""
    for account in accounts.named(bmc):
        is_put_away = account.get("Enabled") is False and account["UserName"] in params["disabled_accounts"]
        if not is_put_away and not accounts.is_among(account, params["kept_accounts"]):
            yield account


def steps(system: System, params: Params) -> Iterator[Step]:
    bmc = system.bmc
    for account in _accounts_to_remove(bmc, params):
        yield f"the account {account['UserName']}", partial(_remove_account, bmc, account)
    if _has_disc(system):
        yield "the disc in its virtual drive", partial(media.load, system, None)
    for owner in (system.page, system.manager()):
        for log in bmc.members(owner.get("LogServices")):
            action = (log.get("Actions") or {}).get(_CLEAR)
            if action:
                yield f"the log {log.get('Id')}", partial(bmc.send, "POST", action["target"], {})


def _drives(system: System) -> Iterator[Page]:
    """Some BMCs answer with an error, at least while the server is off. The certificate then says so."""
    with suppress(RefusedError):
        for controller in system.bmc.members(system.page.get("Storage")):
            yield from map(system.bmc.find, controller.get("Drives") or ())


def listed_drives(system: System) -> dict[str, str]:
    """The name of each drive that the BMC knows, by its serial."""
    found = {}
    for drive in _drives(system):
        serial = str(drive.get("SerialNumber") or "").strip()
        if serial and (drive.get("Status") or {}).get("State") != "Absent":
            found[serial] = str(drive.get("Name") or drive.get("Id"))
    return found

"""A BMC's accounts beside the one that Railyard uses. No BMC tells whether one still has its factory password."""

from __future__ import annotations

from collections.abc import Collection
from fnmatch import fnmatchcase

from .redfish import ROOT, Bmc
from .redfish_replies import Page


def listed(bmc: Bmc) -> list[Page]:
    return list(bmc.members(bmc.find(f"{ROOT}/AccountService").get("Accounts")))


def _is_internal(account: Page) -> bool:
    """Whether the BMC has made it for its server's firmware, with a random password."""
    return bool(account.get("HostBootstrapAccount")) or str(account.get("RoleId")).startswith("HostInterface")


def named(bmc: Bmc) -> list[Page]:
    """The other accounts of people and tools. A free slot has no name."""
    taken = (account for account in listed(bmc) if account.get("UserName") not in (None, "", bmc.username))
    return [account for account in taken if not _is_internal(account)]


def others(bmc: Bmc) -> list[Page]:
    """Those of them that can log in. An iLO 5 lists accounts without `Enabled`."""
    return [account for account in named(bmc) if account.get("Enabled", True)]


def is_among(account: Page, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(account["UserName"], pattern) for pattern in patterns)


def disable(bmc: Bmc, account: Page) -> None:
    path = account["@odata.id"]
    bmc.ensure(
        f"disable the account {account['UserName']}",
        lambda: bmc.patch(path, {"Enabled": False}),
        lambda: bmc.get(path).get("Enabled") is False,
    )


def advice(bmc: Bmc, unknown: Collection[Page]) -> str:
    names = ", ".join(account["UserName"] for account in unknown)
    return (
        f"The BMC {bmc.address} has other enabled accounts, which may have a factory password: {names}. "
        "Fix: name each in bmc_disabled_accounts and run bmc, or in bmc_kept_accounts if it is meant."
    )

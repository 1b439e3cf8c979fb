"""Whether a server enforces Secure Boot, and the certificates that its firmware trusts."""

from __future__ import annotations

import re

from ..core.errors import NodeError
from .redfish import System
from .redfish_replies import Page


def _page(system: System) -> Page:
    return system.bmc.find(system.page.get("SecureBoot"))


def is_enabled(system: System) -> bool:
    return _page(system).get("SecureBootEnable") is True


def _trusted(system: System) -> str | None:
    """The path of the certificates in the database `db`, if this BMC has it. Both kernels trust these for modules."""
    listed = system.bmc.find(_page(system).get("SecureBootDatabases")).get("Members", ())
    link = next((each for each in listed if each["@odata.id"].rstrip("/").lower().endswith("/db")), None)
    path: str | None = system.bmc.find(link).get("Certificates", {}).get("@odata.id")
    return path


def can_enrol(system: System) -> bool:
    return _trusted(system) is not None


def _bare(pem: object) -> str:
    return re.sub(r"-----.*?-----|\s", "", str(pem))


def has_certificate(system: System, pem: str) -> bool:
    return any(_bare(each.get("CertificateString")) == _bare(pem) for each in system.bmc.members(_trusted(system)))


def enrol(system: System, pem: str) -> None:
    """Some BMCs show the certificate only after the server's next start, so it is not read back here."""
    body = {"CertificateString": pem, "CertificateType": "PEM"}
    try:
        system.bmc.send("POST", str(_trusted(system)), body)
    except NodeError as error:
        raise NodeError(f"The cluster's key for kernel modules cannot be enrolled. {error}") from error

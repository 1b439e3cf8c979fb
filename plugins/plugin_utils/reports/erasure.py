"""The certificate of an erasure. Each run adds its devices, until it covers the whole cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypedDict

from ...module_utils.core import tables
from ...module_utils.installer import job
from ..common import hostlist, json_files
from ..design.model import Design
from ..spec.site import PLANNED
from ..variables import groups
from ..variables.services import INSTALLED_ROLES

FORMAT = 1
FILE = "certificate.json"
TEXT = "certificate.txt"
_COLUMNS = ("server", "drive", "model", "GB", "method", "level", "samples", "result")


class Other(TypedDict):
    """A switch or the services host."""

    time: str
    by: str
    removed: list[str]
    faults: list[str]


class Certificate(TypedDict):
    """`verdict` is `fail` if anything has a fault, `incomplete` while `not_erased` names a device, and else `pass`."""

    format: int
    cluster: str
    customer: str | None
    verdict: str
    servers: dict[str, job.Erasure]
    others: dict[str, Other]
    not_erased: list[str]
    not_covered: list[str]


def servers_of(design: Design) -> list[str]:
    own = (device for device in design.devices if device.role in INSTALLED_ROLES and not design.is_foreign(device))
    return [device.name for device in own if design.inactive.get(device.name) != PLANNED]


def others_of(design: Design) -> list[str]:
    """The services host, and the switches that Railyard configures."""
    switches = [device.name for device, own in groups.host_variables(design) if "switch_ports" in own]
    return [*switches, design.services_host]


def last(folder: Path, design: Design) -> Certificate | None:
    return json_files.read_as(Certificate, folder / FILE, design.spec.name, FORMAT)


def make(design: Design, servers: Mapping[str, job.Erasure], others: Mapping[str, Other]) -> Certificate:
    due = [*servers_of(design), *others_of(design)]
    not_erased = [name for name in due if name not in servers and name not in others]
    present = (device.name for device in design.devices if design.inactive.get(device.name) != PLANNED)
    has_faults = not all(map(job.is_clean, servers.values())) or any(other["faults"] for other in others.values())
    verdict = "incomplete" if not_erased else "pass"
    return Certificate(
        format=FORMAT,
        cluster=design.spec.name,
        customer=design.spec.customer,
        verdict="fail" if has_faults else verdict,
        servers=dict(sorted(servers.items())),
        others=dict(sorted(others.items())),
        not_erased=not_erased,
        not_covered=sorted(set(present) - set(due)),
    )


def amended(
    design: Design,
    earlier: Certificate | None,
    standing: Mapping[str, job.Erasure],
    attempts: Mapping[str, job.Erasure | None],
    others: Mapping[str, Other],
) -> Certificate:
    """`standing` has the erasures that the services host vouches for. Any other server may have run since.

    `attempts` has this run's servers: None, or a failure, which counts until a later attempt ends. `others` has this
    run's switches and services host.
    """
    due = servers_of(design)
    before = earlier["servers"] if earlier else {}
    earlier_failures = {name: server for name, server in before.items() if not server["drives"]}
    failures = {name: server for name, server in {**earlier_failures, **attempts}.items() if server}
    servers = {name: server for name, server in {**standing, **failures}.items() if name in due}
    is_same_contract = all(servers.get(name) == server for name, server in before.items())
    return make(design, servers, {**(earlier["others"] if earlier and is_same_contract else {}), **others})


def faults(certificate: Certificate) -> dict[str, list[str]]:
    """By device."""
    found = {name: list(other["faults"]) for name, other in certificate["others"].items()}
    for name, server in certificate["servers"].items():
        drives = (drive for drive in server["drives"] if drive["fault"])
        found[name] = [
            *(f"The drive {each['serial']} is not erased: {each['fault']}" for each in drives),
            *server["faults"],
        ]
    return {name: lines for name, lines in found.items() if lines}


def _rows(certificate: Certificate) -> Iterator[tuple[object, ...]]:
    for name, server in certificate["servers"].items():
        for drive in server["drives"]:
            about = (drive["serial"], drive["model"], drive["bytes"] // 10**9)
            how = (drive["method"], drive["level"], drive["samples"])
            yield name, *about, *how, "FAILED" if drive["fault"] else "verified"


def heading(certificate: Certificate) -> str:
    drives = [drive for server in certificate["servers"].values() for drive in server["drives"]]
    verified = sum(not drive["fault"] for drive in drives)
    return (
        f"Erasure of {certificate['cluster']}: {certificate['verdict']}. Drives verified: {verified} of {len(drives)}."
    )


def text(certificate: Certificate) -> str:
    lines = [heading(certificate)]
    if certificate["customer"]:
        lines.append(f"Customer: {certificate['customer']}")
    lines += [f"{name}: {fault}" for name, own in faults(certificate).items() for fault in own]
    if certificate["not_erased"]:
        lines.append(f"Not erased yet: {hostlist.compress(certificate['not_erased'])}")
    if certificate["not_covered"]:
        lines.append(f"Not covered, as Railyard does not run them: {hostlist.compress(certificate['not_covered'])}")
    alone = [name for name, own in certificate["servers"].items() if own["drives"] and not own["drives_listed_by_bmc"]]
    if alone:
        lines.append(f"These BMCs list no drives, so a dead or hidden one goes unnoticed: {hostlist.compress(alone)}")
    lines += [
        "",
        "The levels are those of NIST SP 800-88. A sample is a block that was marked before and read after.",
        "",
    ]
    lines.append(tables.text(_COLUMNS, _rows(certificate)))
    for name, server in certificate["servers"].items():
        removed = f" Also removed: {', '.join(server['removed'])}." if server["removed"] else ""
        lines.append(f"{name}, serial {server['serial']}: {server['time']}, by {server['by']}.{removed}")
    for name, other in certificate["others"].items():
        lines.append(f"{name}: {other['time']}, by {other['by']}. Deleted: {', '.join(other['removed']) or 'nothing'}.")
    return "\n".join([*lines, ""])


def files(certificate: Certificate, earlier: Certificate | None) -> dict[str, str]:
    """A certificate that has passed is kept when the next contract's takes its place."""
    kept = {}
    if earlier and earlier["verdict"] == "pass" and earlier != certificate:
        day = max(server["time"] for server in earlier["servers"].values())[:10]
        kept = {f"{day}/{name}": content for name, content in files(earlier, None).items()}
    own = {TEXT: text(certificate), "drives.csv": tables.sheet(_COLUMNS, _rows(certificate))}
    return kept | own | {FILE: json_files.dump(certificate)}

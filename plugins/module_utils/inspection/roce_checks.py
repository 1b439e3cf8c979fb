"""What must hold on each RoCE port before a node is called built."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from ..core.commands import in_parallel
from ..core.results import Outcome, verdict
from ..hardware import qos


class Port(TypedDict):
    name: str
    pci: str
    rdma: str | None


class Qos(TypedDict):
    dscp: int
    priority: int
    tos: int
    cnp_dscp: int
    cnp_priority: int
    virtual_functions: NotRequired[bool]


class Params(TypedDict):
    ports: list[Port]
    qos: Qos


def prove(params: Params) -> Outcome:
    wanted = qos.Wanted(**params["qos"])
    found = in_parallel(lambda port: qos.faults(port["name"], port["pci"], port["rdma"], wanted), params["ports"])
    heading = "RoCE is not lossless. `systemctl restart railyard-roce` applies its settings again"
    return verdict(heading, [fault for faults in found for fault in faults])

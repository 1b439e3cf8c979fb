"""What must hold before a node is called part of Slurm."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TypedDict

from ...core import commands
from ...core.errors import NodeError
from ...core.results import Outcome, verdict
from . import client as slurm

_NOT_REGISTERED = {"unknown", "not_responding", "invalid_reg"}


def faults(name: str, *, is_controller: bool, computes: bool) -> list[str]:
    try:
        if is_controller and name not in slurm.controllers_up():
            return ["its slurmctld does not answer. See journalctl -u slurmctld"]
        node = slurm.nodes(name).get(name)
        if computes and not node:
            return ["the controller does not know this node. Run the slurm playbook on the control nodes"]
        if node and node.states & _NOT_REGISTERED:
            return [f"the controller has it as {'+'.join(sorted(node.states))}: {node.reason or 'no reason given'}"]
        if computes and "pmix" not in commands.run(["srun", "--mpi=list"]):
            return ["this Slurm was built without PMIx"]
    except NodeError as error:
        return [str(error)]
    return []


def drains(name: str) -> Iterator[str]:
    if reason := slurm.Member(name).reason():
        yield f"{name} takes no jobs, and stays so: {reason}"


def cpus() -> tuple[int, int, int]:
    """The sockets, the cores of a socket and the threads of a core, as slurmd finds them."""
    found = dict(re.findall(r"(\w+)=(\d+)", commands.run(["slurmd", "-C"])))
    return int(found["SocketsPerBoard"]), int(found["CoresPerSocket"]), int(found["ThreadsPerCore"])


def other_cpus(shape: slurm.Shape) -> Iterator[str]:
    sockets, cores, threads = cpus()
    if (sockets, cores, threads) != (shape["sockets"], shape["cores_per_socket"], shape["threads_per_core"]):
        yield (
            "Slurm is told of other CPUs than these nodes have, so it binds tasks badly or drains them. In "
            f"`servers`, write threads: {sockets * cores * threads}, sockets: {sockets}, threads_per_core: {threads}."
        )


class Params(TypedDict):
    node: str
    controller: bool
    compute: slurm.Shape | None
    timeout: int


def prove(params: Params) -> Outcome:
    node = params["node"]
    shape = params["compute"]
    advice = list(other_cpus(shape)) if shape else []
    find_faults = partial(faults, node, is_controller=params["controller"], computes=bool(shape))
    found = commands.wait_until_ok(find_faults, params["timeout"])
    if found:
        return verdict("This node has not joined Slurm", [*found, *advice])
    return {"changed": False, "warnings": [*advice, *drains(node)] if shape else []}

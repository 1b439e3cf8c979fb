"""Runs Molecule scenarios in any order, each on a lab that it is known to work on."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT

from .core.common import ROOT, LabError

_FAILURE = re.compile(r"\[ERROR\]:|(fatal|failed): \[|^E  ")
_LINES_A_FAILURE = 8
_MAX_FAILURE_LINES = 40


@dataclass(frozen=True)
class Scenario:
    name: str
    spec: str = "cluster"  # Its lab, in inventories/lab.
    needs: tuple[str, ...] = ("build",)  # The lab's commands that run before it.
    long_needs: tuple[str, ...] = ()  # Those that only its long tests need.
    long_spoils_lab: bool = False  # Its long tests leave a lab that no other scenario can use.


# Building a lab takes minutes, so those of each of these two lists share one when they run in this order.
SHARING = (
    Scenario("nodes", needs=()),
    Scenario("faults"),
    Scenario("review"),
    Scenario("burn_in", long_needs=("guest",)),
    Scenario("switches"),
    Scenario("edge", long_needs=("old-frr",)),
    Scenario("slurm", long_needs=("guest",)),
    Scenario("health"),
    Scenario("kubernetes", needs=("build", "kubernetes", "directory")),
    Scenario("bare_metal", needs=("build", "images"), long_needs=("guest",)),
)
WITH_SPARE = (
    Scenario("tenant", spec="repair", needs=("build", "directory")),
    Scenario("repair", spec="repair", long_needs=("kubernetes",), long_spoils_lab=True),
    Scenario("lifecycle", spec="repair", needs=("build", "images")),
)
# `make test` runs its other checks beside the first scenario, whose guest under QEMU leaves a core free.
USUAL = (
    Scenario("install", needs=("images",)),
    *WITH_SPARE,
    Scenario("existing_site", spec="existing-site", needs=()),
    *SHARING,
)
UPGRADE = Scenario("upgrade", spec="upgrade", needs=("images",))  # It is too slow for `make test`.
ALL = {scenario.name: scenario for scenario in (*USUAL, UPGRADE, Scenario("scale", spec="scale", needs=()))}


def with_long_tests():
    return os.environ.get("LAB_TESTS", "not long") != "not long"


def by_lab(scenarios):
    """The scenarios, in groups that share a lab.

    A scenario meets what others have left only when all before it in its list have run, as they do in CI. Otherwise it
    gets a new lab, and so runs as it does alone.
    """
    groups = []
    for scenario in scenarios:
        if groups and _can_follow(groups[-1], scenario):
            groups[-1].append(scenario)
        else:
            groups.append([scenario])
    return groups


def _can_follow(earlier, scenario):
    if with_long_tests() and earlier[-1].long_spoils_lab:
        return False
    joined = (*earlier, scenario)
    return joined in (SHARING[: len(joined)], WITH_SPARE[: len(joined)])


def run(names):
    """Runs these scenarios, or the usual ones, up to the first that fails."""
    unknown = [name for name in names if name not in ALL]
    if unknown:
        raise LabError(f"No such scenario: {', '.join(unknown)}. There are {', '.join(ALL)}.")
    usual = (*USUAL, UPGRADE) if with_long_tests() else USUAL
    for group in by_lab([ALL[name] for name in names] or usual):
        _run_on_new_lab(group)


def _run_on_new_lab(group):
    # Molecule would take the new lab for one that it has prepared.
    for state in Path(os.environ.get("ANSIBLE_HOME", "~/.ansible")).expanduser().glob("tmp/molecule.*"):
        shutil.rmtree(state)
    try:
        _lab(group[0], "up")
        for scenario in group:
            _run_scenario(scenario)
    finally:
        _lab(group[0], "down")


def _run_scenario(scenario):
    started = time.monotonic()
    for command in (*scenario.needs, *(scenario.long_needs if with_long_tests() else ())):
        _lab(scenario, command)
    molecule = ("molecule", "--base-config", "molecule/default/molecule.yml")
    _lab(scenario, "run", *molecule, "test", "--no-command-borders", "--scenario-name", scenario.name)
    print(f"The scenario {scenario.name} passed in {time.monotonic() - started:.0f} s.", flush=True)


def _lab(scenario, *argv):
    """One of the lab's commands. It gets a process of its own, because a process knows one lab's spec."""
    environment = os.environ | {"LAB_INVENTORY": str(ROOT / f"inventories/lab/{scenario.spec}.yml")}
    command = [sys.executable, "-u", "-m", "tests.lab", *argv]
    failures = deque(maxlen=_MAX_FAILURE_LINES)
    lines_to_keep = 0
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=PIPE, stderr=STDOUT, errors="replace") as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines_to_keep = _LINES_A_FAILURE if _FAILURE.search(line) else lines_to_keep - 1
            if lines_to_keep > 0:
                failures.append(line[:1000].rstrip())
    if process.returncode:  # The cause is repeated, since a long log is often shown only from its end.
        raise LabError("\n".join([f"The scenario {scenario.name} failed in: {' '.join(argv)}", *failures]))

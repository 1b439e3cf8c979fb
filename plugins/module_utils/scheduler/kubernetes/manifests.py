"""Compares manifests with the objects in the cluster, and applies those that differ."""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

from ...core import commands, web
from ...core.errors import NodeError
from ...core.results import Outcome, verdict
from . import client as kube

FOLDER = kube.HOME / "railyard/manifests"
OURS = ("--server-side", "--force-conflicts", f"--field-manager={kube.FIELD_MANAGER}")


def difference(source: str) -> str:
    done = commands.run_unchecked(kube.as_admin("diff", *OURS, f"--filename={source}"), 600)
    return f"apply {source}\n" if done.returncode > 1 else done.stdout  # Its kinds or its namespace are yet to come.


def refusals(source: str) -> list[str]:
    done = commands.run_unchecked(kube.as_admin("apply", *OURS, "--validate=strict", f"--filename={source}"), 600)
    return done.stderr.splitlines()[:5] if done.returncode else []


def converge(sources: list[str], seconds: int, *, check_mode: bool) -> Outcome:
    changes = []
    for source in sources:
        if "://" not in source and not Path(source).exists():
            continue
        if change := difference(source):
            changes.append({"prepared": change})
            if not check_mode:
                verdict(f"The API server refuses {source}", commands.wait_until_ok(partial(refusals, source), seconds))
    return {"changed": bool(changes), "diff": changes}


def converge_checked(sources: list[str], checksums: dict[str, str], seconds: int, *, check_mode: bool) -> Outcome:
    """Fetches the sources that have a checksum first, so that kubectl gets the very bytes that were checked."""
    with tempfile.TemporaryDirectory() as folder:
        copies = {url: Path(folder, f"{checksum}.yaml") for url, checksum in checksums.items()}
        for url, copy in copies.items():
            copy.write_bytes(web.fetch(url, checksums[url]))
        return converge([str(copies.get(source, source)) for source in sources], seconds, check_mode=check_mode)


def drifted(source: Path) -> list[str]:
    """The objects of a manifest that differ from it, each with its lines. Those with `-` are what should be there."""
    done = commands.run_unchecked(kube.as_admin("diff", *OURS, f"--filename={source}"), 600)
    if done.returncode > 1:
        raise NodeError(f"{source.name} cannot be compared with the cluster: {commands.output_tail(done)}")
    lines = []
    for line in done.stdout.splitlines():
        if line.startswith("diff "):
            lines.append(f"{Path(line.split()[-1]).name}:")
        elif line.startswith(("+", "-")) and not line.startswith(("+++", "---")) and "generation: " not in line:
            lines.append(("-" if line[0] == "+" else "+") + line[1:])
    return lines

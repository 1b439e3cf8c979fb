"""Compares the loaded nftables rules with the file that they should have come from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ..core import commands
from ..core.diffs import diff_lines

_TABLE = re.compile(r"^table (\w+ \w+) \{$.*?^\}$", re.MULTILINE | re.DOTALL)
_SET = re.compile(r"^\tset .*?^\t\}\n+", re.MULTILINE | re.DOTALL)
_LIST = ("nft", "--stateless", "list")


def _without_dynamic_sets(listing: str) -> str:
    """Packets fill those, so they differ from one moment to the next."""
    return _SET.sub(lambda found: "" if re.search(r"flags .*dynamic", found[0]) else found[0], listing)


def differences(path: Path) -> Iterator[str]:
    """Only the file's own tables count, since Kubernetes and container runtimes add theirs.

    nft lists rules in other words than a file has, so the file is loaded in an empty network namespace and listed too.
    """
    script = f'nft --file "$1" && {" ".join(_LIST)} ruleset'
    wanted = commands.run(["unshare", "--net", "sh", "-c", script, "sh", str(path)])
    for table in _TABLE.finditer(wanted):
        loaded = commands.run_unchecked([*_LIST, "table", *table[1].split()])
        if loaded.returncode:
            yield f"the table {table[1]} is not loaded"
            continue
        before = _without_dynamic_sets(f"{table[0]}\n")
        after = _without_dynamic_sets(loaded.stdout)
        yield from diff_lines({"before": before, "after": after})

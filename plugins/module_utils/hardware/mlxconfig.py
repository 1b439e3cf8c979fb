"""Reads and writes a NIC's firmware settings with mlxconfig."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..core import commands
from . import mst

# Column widths differ between releases. The leading `*` does not mean pending, so it is not read.
_ROW = re.compile(r"[* ](RO|  ) +([A-Z][A-Z0-9_]*(?:\[\d+\])?) +(\S+) +(\S+) +(\S+)\s*")
_ARRAY = re.compile(r"Array\[(\d+\.\.\d+)\]")


@dataclass(frozen=True)
class Setting:
    """Values as printed: `8`, `ETH(2)`, `0xFF(255)` or `Array[0..7]`."""

    current: str
    next_boot: str
    read_only: bool


def parse(text: str) -> dict[str, Setting]:
    rows = filter(None, map(_ROW.fullmatch, text.splitlines()))
    return {row[2]: Setting(row[4], row[5], row[1] == "RO") for row in rows}


def means(printed: str, wanted: object) -> bool:
    """Whether a printed value is the wanted one, which is a number, a boolean or the name of a choice."""
    label, _, number = printed.removesuffix(")").partition("(")
    text = str(int(wanted) if isinstance(wanted, bool) else wanted)
    try:
        return int(number or label, 0) == int(text, 0)
    except ValueError:
        return text.lower() == label.lower()


def query(pci: str, names: Iterable[str]) -> dict[str, Setting]:
    """Every setting that the card lists, with the elements of those arrays that `names` reach into."""
    command = ["mlxconfig", "-d", mst.device(pci), "-e", "query"]
    settings = parse(commands.run(command))
    arrays = sorted({name.partition("[")[0] for name in names if "[" in name} & settings.keys())
    spans = [f"{name}[{span[1]}]" for name in arrays if (span := _ARRAY.fullmatch(settings[name].next_boot))]
    return settings | (parse(commands.run([*command, *spans])) if spans else {})


def write(pci: str, wanted: Mapping[str, object], listed: Mapping[str, Setting]) -> None:
    def argument(name: str, value: object) -> str:
        if isinstance(value, int):  # A setting that prints as hex reads every input as hex.
            return f"{name}={value:#x}" if listed[name].next_boot.startswith("0x") else f"{name}={value:d}"
        return f"{name}={value}"

    commands.run(
        ["mlxconfig", "-d", mst.device(pci), "-y", "set", *(argument(name, value) for name, value in wanted.items())]
    )


def restricted(pci: str) -> bool:
    """Whether a BlueField's Arm side forbids its host to change anything."""
    return (
        re.search(r"^level\s*: RESTRICTED", commands.run(["mlxprivhost", "-d", mst.device(pci), "q"]), re.MULTILINE)
        is not None
    )

"""Brings the firmware settings of all of a node's NICs to their wanted state."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from ..core import commands
from ..core.errors import NodeError
from ..core.node_state import NodeState
from ..core.results import Outcome
from . import mlxconfig, pci, places
from .mlxconfig import Setting, means

_SECOND_PORT = re.compile(r"_P2(\[\d+\])?$")
_LINK_TYPES = {"IB": "IB(1)", "ETH": "ETH(2)"}  # As mlxconfig prints them.
# A card lists these only if it has the feature, so on any other card they are as good as 0.
_OPTIONAL_FEATURES = (
    "ATS_ENABLED",
    "LAG_RESOURCE_ALLOCATION",
    "MULTIPATH_DSCP",
    "NUM_OF_PLANES_P1",
    "ROCE_ADAPTIVE_ROUTING_EN",
    "SRIOV_EN",
    "USER_PROGRAMMABLE_CC",
)


class WantedCard(TypedDict):
    pci: str
    model: str
    settings: Mapping[str, object]


@dataclass
class Card:
    pci: str
    skipped: str | None = None
    listed: dict[str, Setting] = field(default_factory=dict)
    to_write: dict[str, object] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)  # Wanted values that are not in effect, written or not.


def _elements(settings: Mapping[str, object]) -> dict[str, object]:
    """A list stands for an array's elements."""
    flat: dict[str, object] = {}
    for name, value in settings.items():
        if isinstance(value, list):
            flat |= {f"{name}[{index}]": item for index, item in enumerate(value)}
        else:
            flat[name] = value
    return flat


def _holds_unlisted(address: str, name: str, value: object) -> bool:
    """Whether a card that does not list a setting is as wanted all the same."""
    if name == "LINK_TYPE_P1":
        fixed = pci.link_type(address)
        if fixed and not means(_LINK_TYPES[fixed], value):
            raise NodeError(f"{address} can only be {fixed}, but {name} is to be {value}. Fix: fit another card.")
        return fixed is not None
    if name in _OPTIONAL_FEATURES:
        return any(means(off, value) for off in ("False(0)", "DEVICE_DEFAULT(0)"))
    return _SECOND_PORT.search(name) is not None  # A card with one port has no settings for a second.


def plan(reference: str, model: str, settings: Mapping[str, object]) -> Card:
    """What has to be written to the card with this address or place."""
    address = places.address(reference)
    if places.is_place(address):
        raise NodeError(f"The card {places.describe(reference)} was not found. Fix: run preflight, which says why.")
    if pci.manages_nvswitch(address):
        return Card(address, skipped="it manages the NVSwitches")
    if model == "bluefield-3" and mlxconfig.restricted(address):
        return Card(address, skipped="its Arm side restricts the host")
    wanted = _elements(settings)
    listed = mlxconfig.query(address, wanted)
    known = {name: value for name, value in wanted.items() if name in listed}
    card = Card(
        address,
        listed=listed,
        to_write={name: value for name, value in known.items() if not means(listed[name].next_boot, value)},
        pending=[name for name, value in known.items() if not means(listed[name].current, value)],
    )
    # Some settings appear only once another is in effect.
    unlisted = (name for name in wanted if name not in listed)
    unknown = [name for name in unlisted if not _holds_unlisted(address, name, wanted[name])]
    if unknown and not card.pending:
        fix = f"update it, or set these to null under {model} in nics_settings"
        raise NodeError(f"The firmware of {address} does not list {', '.join(unknown)}. Fix: {fix}.")
    if locked := [name for name in card.to_write if listed[name].read_only]:
        raise NodeError(f"{', '.join(locked)} on {address} is read-only. Fix: drop it from the wanted settings.")
    return card


def located(cards: Sequence[WantedCard], addresses: Mapping[str, str]) -> list[WantedCard]:
    """The cards, with an address for each place that has one."""
    return [{**card, "pci": addresses.get(card["pci"], card["pci"])} for card in cards]


def converge(state: NodeState, wanted: Sequence[WantedCard], *, check_mode: bool) -> Outcome:
    if check_mode and not commands.installed("mlxconfig"):
        state.require_restart("power_cycle", "if the NICs' firmware settings prove to differ")
        warning = "The NICs' firmware settings were not read, because mlxconfig is not installed yet."
        return {"changed": True, "cards": [], **state.report([warning], check_mode=True)}

    cards = commands.in_parallel(lambda card: plan(card["pci"], card["model"], card["settings"]), wanted)
    state.restarts = []
    if waiting := [card for card in cards if card.pending]:
        names = sorted({name.partition("[")[0] for card in waiting for name in card.pending})
        state.require_restart(
            "power_cycle", f"to apply {', '.join(names)} on {', '.join(card.pci for card in waiting)}"
        )
    changing = [card for card in cards if card.to_write]
    if not check_mode:
        state.save()
        commands.in_parallel(lambda card: mlxconfig.write(card.pci, card.to_write, card.listed), changing)
    skipped = [f"{card.pci} was left alone, because {card.skipped}." for card in cards if card.skipped]
    return {
        "changed": bool(changing),
        "cards": [
            {"pci": c.pci, "written": list(c.to_write), "pending": c.pending, "skipped": c.skipped} for c in cards
        ],
        "diff": [_diff(card) for card in changing],
        **state.report(skipped, check_mode=check_mode),
    }


def _diff(card: Card) -> dict[str, str]:
    header = f"next boot of {card.pci}"
    return {
        "before_header": header,
        "after_header": header,
        "before": "".join(f"{name}={card.listed[name].next_boot}\n" for name in card.to_write),
        "after": "".join(f"{name}={value}\n" for name, value in card.to_write.items()),
    }

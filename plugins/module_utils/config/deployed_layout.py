"""A device remembers the rack, cables and addresses that it was built with, and the bundle that was approved for it.

So it notices a move even where the controller has nothing to compare with.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypedDict

from ..core import json_store
from ..core.errors import NodeError
from ..core.tables import abridged

_RECORD = "change/standing"
_SHOWN = 4
_PLAN = "run plan against the bundle that it was built from, and have the result approved"


class Deployment(TypedDict):
    """What a run is about to give a device. Modules take it as their option `standing`."""

    layout: dict[str, str]
    bundle: str | None  # The id of the approved bundle, if the run has one.
    follows: list[str]  # The bundles from which that one was planned.
    may_move: bool
    emergency: bool
    approvers: list[str]
    signers: list[str]


class _Deployed(TypedDict, total=False):
    layout: dict[str, str]
    bundle: str | None
    approvers: list[str]


def moves(layout: Mapping[str, str]) -> list[str]:
    """How the layout differs from the one that was built. What is only added or taken away is no move."""
    built = json_store.load(_RECORD, _Deployed).get("layout", {})
    return [f"{what} from {was} to {layout[what]}" for what, was in built.items() if layout.get(what, was) != was]


def _refuse_other_signers(before: _Deployed, given: Deployment) -> None:
    """Makes the approvers that a device knows count even when the controller has lost its record of them.

    `signers` has the keys behind every bundle that came into force, since a device may have missed some of those.
    """
    known = set(before.get("approvers", ()))
    if known and given["bundle"] != before["bundle"] and known.isdisjoint(given.get("signers", ())):
        raise NodeError(
            f"railyard_approved: this device has the bundle {before['bundle']}, and takes no other that its approvers "
            "have not signed. Fix: name that bundle, or plan from it and have one of them sign the result."
        )


def check_and_record_layout(given: Deployment | None, *, check_mode: bool) -> list[str]:
    """Refuses a move or a bundle that was not approved, and otherwise records the deployment. Returns warnings."""
    if not given:
        return []
    before = json_store.load(_RECORD, _Deployed)
    bundle = given["bundle"]
    _refuse_other_signers(before, given)
    if not given["emergency"]:
        if bundle and before.get("bundle") not in (None, bundle, *given["follows"]):
            raise NodeError(
                f"railyard_approved: {bundle} was not planned from the bundle {before['bundle']}, "
                f"which this device has. Fix: {_PLAN}."
            )
        moved = moves(given["layout"])
        if moved and not given["may_move"]:
            otherwise = "" if bundle else ", or give -e railyard_accept_moves=true"
            raise NodeError(
                "This run would renumber, re-rack or recable a device that is built: "
                f"{'; '.join(abridged(moved, _SHOWN))}. Fix: undo the edit, or {_PLAN}{otherwise}."
            )
    after = _Deployed(layout=given["layout"], bundle=bundle or before.get("bundle"))
    if given.get("approvers"):
        after["approvers"] = given["approvers"]
    if after != before:
        with json_store.editing(_RECORD, _Deployed, check_mode=check_mode) as record:
            record.pop("approvers", None)
            record.update(after)
    if after["bundle"] and not bundle:
        return [f"Devices have the approved bundle {after['bundle']}, but railyard_approved is not set."]
    return []


def has_approval() -> bool:
    record = json_store.load(_RECORD, _Deployed)
    return bool(record.get("bundle") or record.get("approvers"))


def forget_approval() -> None:
    """At the end of a contract, so that the next customer's bundle need not follow from the last one's."""
    with json_store.editing(_RECORD, _Deployed) as record:
        record.pop("bundle", None)
        record.pop("approvers", None)

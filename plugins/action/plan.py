"""Writes today's bundle, with the notice of what it changes in the approved one."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from pathlib import Path

from ..module_utils.core.results import Outcome
from ..plugin_utils.base.action import ActionError
from ..plugin_utils.base.bundle_action import BundleAction
from ..plugin_utils.bundle import contents
from ..plugin_utils.change import approved, emergencies, enforcement, notice, plan, signatures
from ..plugin_utils.change.approved import Approved
from ..plugin_utils.change.records import ChangeRecord
from ..plugin_utils.common import output
from ..plugin_utils.export import inventory as export
from ..plugin_utils.inputs.spec_file import design_in
from ..plugin_utils.rendering.role import RenderError
from ..plugin_utils.run.task_vars import TaskVars


def _day(text: str | None) -> date | None:
    if not text:
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError as error:
        raise RenderError(f"railyard_notice_date: {text!r} is not a date. Fix: write it as in 2027-03-31.") from error
    if day.year > enforcement.today().year + 1:
        raise RenderError(f"railyard_notice_date: {day} is too far ahead. Fix: check its year.")
    return day


def _earlier_notice(root: Path) -> ChangeRecord | None:
    with suppress(RenderError):  # Then there is none to keep.
        return Approved.open(root).change
    return None


def _verified(folder: Path, variables: TaskVars) -> Approved:
    """The notice shows only what differs from this bundle, so the customer must have agreed to the rest."""
    bundle = Approved.open(folder)
    bundle.verify()
    problem = signatures.check(bundle, enforcement.in_force_for(variables)).problem
    if problem:
        raise RenderError(f"railyard_approved: {problem}")
    return bundle


class ActionModule(BundleAction):
    def act(self, variables: TaskVars) -> Outcome:
        args = self.arguments({"dest": {"type": "path", "required": True}, "notice_date": {"type": "str"}})
        folder = approved.folder(variables, self.templar)
        if not folder:
            raise ActionError("railyard_approved: is missing. Fix: name the bundle, as in -e railyard_approved=DIR.")
        root = self.destination(args["dest"], variables)
        design = design_in(variables)
        day = _day(args["notice_date"])
        before = _verified(folder, variables)
        inventory = export.inventory(design)
        resolved = self.resolved(design, variables)
        files = contents.contents(design, inventory, resolved, has_notice=True)
        made = plan.make(
            before,
            inventory,
            resolved,
            files,
            today=enforcement.today(),
            notice_date=day,
            earlier=_earlier_notice(root),
        )
        files |= notice.contents(made, emergencies.under(emergencies.path_of(variables), before.id))
        return {
            **self.write(root, output.entries(files)),
            "risk": made.record["risk"],
            "effect": made.record["effect"],
            "earliest": made.record["earliest"],
            "changes": len(made.entries),
            "table": notice.summary(made),
        }

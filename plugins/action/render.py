"""Renders every device of the inventory into a bundle, in one process."""

from __future__ import annotations

from ..module_utils.core.results import Outcome
from ..plugin_utils.base.bundle_action import BundleAction
from ..plugin_utils.bundle import contents
from ..plugin_utils.export import inventory as export
from ..plugin_utils.inputs.spec_file import design_in
from ..plugin_utils.reports.status import ALERTS_GO_TO_NOBODY
from ..plugin_utils.run.task_vars import TaskVars


class ActionModule(BundleAction):
    def act(self, variables: TaskVars) -> Outcome:
        args = self.arguments({"dest": {"type": "path", "required": True}})
        root, design = self.destination(args["dest"], variables), design_in(variables)
        inventory = export.inventory(design)
        resolved = self.resolved(design, variables)
        notes = [note["text"] for note in inventory["notes"]]
        for _, role, options in resolved:
            if role.name == "telemetry" and not (options["telemetry_webhooks"] or options["telemetry_slack_channel"]):
                notes.append(ALERTS_GO_TO_NOBODY)
        about = {"devices": len(design.devices), "summary": inventory["summary"], "notes": notes}
        entries = contents.entries(design, inventory, resolved)
        del inventory, resolved  # So that they can be freed as soon as they are written.
        return self.write(root, entries) | about

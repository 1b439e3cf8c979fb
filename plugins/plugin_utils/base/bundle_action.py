"""What the `render` and `plan` actions share: the whole cluster's roles, and a bundle to write."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ansible.utils.display import Display

from ...module_utils.core.results import Outcome
from ..bundle import writer
from ..bundle.contents import Resolved
from ..change import approved
from ..common.output import MANIFEST, Entry
from ..design.model import Design
from ..run.task_vars import TaskVars
from .action import ActionError, ControllerAction
from .checked_roles import checked_roles


class BundleAction(ControllerAction):
    def destination(self, dest: str, variables: TaskVars) -> Path:
        if not dest:
            raise ActionError("railyard_output: is empty. Fix: name a folder, as in -e railyard_output=bundle.")
        root = Path(dest).absolute()
        signed = approved.folder(variables, self.templar)
        if signed and signed.resolve() == root.resolve() and (root / MANIFEST).exists():
            raise ActionError(f"railyard_output: {root} is the approved bundle. Fix: name another folder.")
        return root

    def resolved(self, design: Design, variables: TaskVars) -> list[Resolved]:
        return list(checked_roles((device.name for device in design.devices), variables, self.templar))

    def write(self, root: Path, entries: Iterable[Entry]) -> Outcome:
        changes = writer.write_entries(root, entries, check_mode=self.check_mode)
        for path in changes.kept:
            Display().warning(f"{root / path} is no longer part of the bundle, but was edited, so it stays.")
        result: Outcome = {"changed": changes.changed, "dest": str(root), "files": changes.files}
        if self.diff_mode:
            lines = [*(f"write {path}" for path in changes.written), *(f"remove {path}" for path in changes.removed)]
            result["diff"] = {"prepared": "\n".join(lines)}
        return result

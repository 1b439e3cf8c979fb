"""The base classes of all actions, which run on the controller and may call a module on their host."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail

from ...module_utils.config import run_lock
from ...module_utils.core.errors import RailyardError
from ...module_utils.core.results import Outcome
from ..run import collector, identity
from ..run.task_vars import TaskVars
from .ansible_internals import ActionInternals, ControllerActionInternals


class ActionError(RailyardError):
    """An action cannot do its task."""


class Action(ActionInternals):
    @abstractmethod
    def act(self, variables: TaskVars) -> Mapping[str, object]:
        """Does the task and returns its result. A RailyardError fails the task with that message."""

    def arguments(self, spec: Mapping[str, object], **rules: object) -> Any:
        """The task's arguments, checked and converted. Annotate the result with a TypedDict that matches `spec`."""
        _, arguments = self.validate_argument_spec(spec, **rules)
        return arguments

    def run_module_locked(self, module: str, arguments: Mapping[str, object], variables: TaskVars) -> dict[str, Any]:
        """Runs a module that reserves its device for this run.

        A delegated task reserves nothing, so that runs can share a control node.
        """
        run: Any = None if self.delegate_to else variables.get("ansible_facts", {}).get("railyard_run")
        if not run:
            return self.run_module(module, {**arguments, "run": {}}, variables)
        result = self.run_module(module, {**arguments, "run": dict(run)}, variables)
        if result.get("failed") and str(result.get("msg")).startswith(run_lock.HELD):  # That run may have ended.
            return self.run_module(module, {**arguments, "run": {**run, **identity.other_runs()}}, variables)
        return result

    def run(self, tmp: None = None, *, task_vars: TaskVars) -> Outcome:
        super().run(tmp, task_vars)
        try:
            return dict(self.act(task_vars))
        except RailyardError as error:
            # Ansible would append the text of every cause to the message, and a cause may hold a secret.
            raise AnsibleActionFail(str(error)) from None


class ControllerAction(Action, ControllerActionInternals):
    """An action that needs no connection to its host."""

    def run(self, tmp: None = None, *, task_vars: TaskVars) -> Outcome:
        with collector.seldom():
            return super().run(tmp, task_vars=task_vars)

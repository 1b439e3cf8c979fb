"""Renders a node's roles, and hands all of their steps to the `survey` module together."""

from __future__ import annotations

from ansible.errors import AnsibleError

from ..module_utils.core.errors import RailyardError
from ..module_utils.core.results import Outcome
from ..module_utils.operations.survey import Step
from ..plugin_utils.base.role_action import RoleAction
from ..plugin_utils.playbooks import role_steps
from ..plugin_utils.rendering import role as roles
from ..plugin_utils.rendering.files import wanted_state
from ..plugin_utils.rendering.hosts import resolve_for
from ..plugin_utils.run.task_vars import TaskVars

ARGUMENTS = {"roles": {"type": "list", "elements": "str", "required": True, "choices": list(role_steps.OF_ROLE)}}

# Ansible imports an action before it forks for each host.
for _name in role_steps.OF_ROLE:
    roles.compile_ahead(_name, every_file=True)


def _not_in_order(why: object) -> Outcome:
    """The roles' own tasks then meet the same trouble, and report it in its place."""
    return {"changed": False, "in_order": False, "why": str(why)}


class ActionModule(RoleAction):
    def act(self, variables: TaskVars) -> Outcome:
        own = self.templar.template(variables.get("railyard_roles", []))
        # The restart stage asks every node, also one that it may not restart.
        names = [name for name in self.arguments(ARGUMENTS)["roles"] if name in own or name == "restart"]
        if not names:
            return {"changed": False, "in_order": True}
        try:
            module_args = self._module_arguments(names, variables)
        except (RailyardError, AnsibleError) as error:
            return _not_in_order(error)
        result = self.run_module_locked("railyard.cluster.survey", module_args, variables)
        return _not_in_order(result.get("msg")) if result.get("failed") else result

    def _module_arguments(self, names: list[str], variables: TaskVars) -> dict[str, object]:
        password = self.templar.template(variables.get("ansible_password", variables.get("ansible_ssh_pass")))
        slurm_built = dict(self.templar.template(variables.get("railyard_slurm_built", {})))
        steps = []
        secrets: set[str] = set()
        standing: object = {}
        for role in map(roles.load, names):
            options = resolve_for(role, None, variables, self.templar)
            wanted = (role.wanted and wanted_state(role, options)) or {}
            node = role_steps.Node(variables["inventory_hostname"], options, wanted, bool(password), slurm_built)
            for module, arguments in role_steps.OF_ROLE[role.name](node):
                step = Step(role=role.name, module=module, arguments=arguments)
                if module == "config":
                    step["arguments"], used, standing = self.approved_files(role, options, node.name, variables)
                    secrets.update(used)
                steps.append(step)
        values = [{"name": name, "value": self.secret(name, variables)} for name in sorted(secrets)]
        return {"roles": names, "steps": steps, "secrets": values, "standing": standing}

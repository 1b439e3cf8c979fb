"""Stops a run whose variables are wrong, before any device is touched."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from ansible.inventory.group import Group
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.template import Templar
from ansible.utils.display import Display

from ..module_utils.core.results import Outcome
from ..plugin_utils.base.action import ControllerAction
from ..plugin_utils.base.checked_roles import checked_roles
from ..plugin_utils.change import approved, enforcement, layout
from ..plugin_utils.common import git_ignore
from ..plugin_utils.common.json_files import RecordError
from ..plugin_utils.inputs import sidecar_files
from ..plugin_utils.inputs.spec_file import design_in
from ..plugin_utils.playbooks import table, validation
from ..plugin_utils.rendering import role as roles
from ..plugin_utils.rendering import secret_values
from ..plugin_utils.rendering.hosts import evaluator
from ..plugin_utils.rendering.memo import LastResultCache
from ..plugin_utils.run import cache, controller, identity, operator
from ..plugin_utils.run.task_vars import TaskVars
from ..plugin_utils.variables.groups import HOST_VARIABLES, SPEC_ONLY


class ActionModule(ControllerAction):
    def act(self, variables: TaskVars) -> Outcome:
        self.arguments({})
        hosts = variables["ansible_play_hosts"]
        inventory = self.inventory(variables)
        in_group_files = {group.name: self.names_in_vars_files(group, variables) for group in inventory.groups.values()}
        on_groups = {group: in_group_files[name] | group.vars.keys() for name, group in inventory.groups.items()}
        on_hosts = {host: self.names_in_vars_files(inventory.hosts[host], variables) for host in hosts}
        _warn_of_typos(set(variables).union(*on_groups.values(), *on_hosts.values()))
        mistakes = _wrong_values(variables, self.templar)
        if "railyard_spec" in variables:
            mistakes += [*_shadowed(on_groups), *_spec_only(in_group_files | on_hosts)]
            _warn_of_own_addresses(on_hosts)
            self._keep_secrets_out_of_git(variables)
        if mistakes or not self._flag("railyard_resolves_all", variables):
            deque(checked_roles(hosts, variables, self.templar, mistakes), maxlen=0)
        if self._flag("railyard_binds", variables, default=True) and not approved.folder(variables, self.templar):
            enforcement.refuse_without_bundle(variables, keep=True)
        return {"changed": False, "ansible_facts": self._begin(variables, inventory.hosts)}

    def _flag(self, name: str, variables: TaskVars, *, default: bool = False) -> bool:
        return bool(boolean(self.templar.template(variables.get(name, default)), strict=False))

    def _keep_secrets_out_of_git(self, variables: TaskVars) -> None:
        """Has git ignore the integrator's passwords, and what release 0.1.0 wrote without a .gitignore."""
        spec = variables["railyard_spec"]
        design = design_in(variables)
        places = [(Path(spec).parent, depth) for depth in ("", "*/", "*/*/")]
        places += [(Path.cwd(), ""), (Path.cwd(), "backups/*/")]
        if "railyard_output" in variables:
            output = Path(str(self.templar.template(variables.get("railyard_output")))).expanduser()
            places += [(output, ""), (output, "*/")]
        found = dict(git_ignore.find_written(design.spec.name, places))
        if sidecar_files.sheet_has_passwords(spec, design):
            sheet = sidecar_files.sheet_path(spec, design).resolve()
            found[sheet] = git_ignore.literal(sheet.name)
        for path in git_ignore.tracked(found):
            Display().warning(git_ignore.untrack_advice(path))
        if self.check_mode:
            return
        for path, pattern in found.items():
            try:
                git_ignore.add(path.parent, pattern)
            except RecordError as error:  # The run itself may need to write nothing there.
                Display().warning(str(error))

    def _begin(self, variables: TaskVars, known: Container[str]) -> dict[str, object]:
        """The facts that describe this run. It also keeps each host's layout for later tasks."""
        by = operator.operator_name(variables, self.templar)
        absent = 0
        own_hosts: list[str] = []
        if "railyard_spec" in variables:
            design = design_in(variables)
            own_addresses = controller.addresses()
            own_hosts = [name for name in design.named if design.management_address(name) in own_addresses]
            absent = sum(name not in known for name in design.named)
            if self._flag("railyard_binds", variables, default=True):
                for host in variables["ansible_play_hosts"]:
                    cache.keep("layout", host, layout.of_device(design, host))
        run = identity.begin(by, take_over=self._flag("railyard_take_over", variables))
        return {"railyard_by": by, "railyard_run": run, "railyard_absent": absent, "railyard_own_hosts": own_hosts}


def _wrong_values(variables: TaskVars, templar: Templar) -> list[str]:
    """The mistakes in secrets and in playbook variables. The task's own variables add the play's to the hosts'."""
    hostvars = variables["hostvars"]
    memo = LastResultCache()
    mistakes = set(map(str, validation.problems(variables, templar.template, memo)))
    for host in variables["ansible_play_hosts"]:
        own = hostvars.raw_get(host)
        mistakes.update(map(str, validation.problems(own, evaluator(own, hostvars, templar), memo)))
        for name in own.keys() & secret_values.names():
            try:
                memo(name, [own[name]], partial(secret_values.check_as_written, name, own[name], own))
            except secret_values.SecretError as error:
                mistakes.add(str(error))
    return sorted(mistakes)


def _shadowed(on_groups: dict[Group, set[str]]) -> Iterator[str]:
    for group, names in on_groups.items():
        for name in sorted(names & HOST_VARIABLES):
            if any(name in host.vars for host in group.get_hosts()):
                yield (
                    f"{name}: is set for the group {group.name}, but the design gives each host its own, which wins. "
                    "Fix: remove it, and change the spec."
                )


def _spec_only(in_files: dict[str, set[str]]) -> Iterator[str]:
    for owner, names in in_files.items():
        for name in sorted(names & SPEC_ONLY.keys()):
            yield f"{name}: is set for {owner}, but all devices must share it. Fix: use {SPEC_ONLY[name]} in the spec."


def _warn_of_own_addresses(on_hosts: dict[str, set[str]]) -> None:
    for host, names in on_hosts.items():
        for name in sorted(names & HOST_VARIABLES - {"ansible_host", "railyard_bmc_address"}):
            Display().warning(
                f"host_vars set {name} for {host}, but its neighbours and inventory.json keep the design's."
            )


def _warn_of_typos(names: set[str]) -> None:
    options = (option for name in roles.names() for option in roles.load(name).options)
    known = {*table.VARIABLES, *table.INTERNAL, *options}
    prefixes = tuple(f"{prefix}_" for prefix in ("railyard", *roles.names()))
    for name in sorted(name for name in names - known if name.startswith(prefixes)):
        for near in get_close_matches(name, known, n=1, cutoff=0.85):
            Display().warning(f"No role reads the variable {name}. Did you mean {near}?")

"""Works out each server's image and the installer, and has the `images` module build those that are lacking."""

from __future__ import annotations

from collections import defaultdict

from ..module_utils.core.results import Outcome
from ..module_utils.imaging import store
from ..plugin_utils.base.action import Action, ActionError
from ..plugin_utils.inputs.spec_file import design_in
from ..plugin_utils.rendering import role as roles
from ..plugin_utils.rendering.hosts import resolve_all, resolve_for
from ..plugin_utils.rendering.options import Options
from ..plugin_utils.reports import image_recipes, source_requests
from ..plugin_utils.run.task_vars import TaskVars

ARGUMENTS = {
    "hosts": {"type": "list", "elements": "str", "required": True},
    "installer_only": {"type": "bool", "default": False},
}
_NOT_OF_SITE = ("bmc", "burn_in")


class ActionModule(Action):
    def act(self, variables: TaskVars) -> Outcome:
        args = self.arguments(ARGUMENTS)
        hosts: list[str] = args["hosts"]
        if not hosts:
            return {"changed": False, "of_host": {}, "lacking": []}
        design = design_in(variables)
        resolved = self._roles(hosts, variables)
        systems = {own["repositories"]["railyard_os"] for own in resolved.values()}
        if len(systems) > 1:
            raise ActionError("railyard_os: differs among these servers. Fix: name those of one system at a time.")

        built = dict(self.templar.template(variables.get("railyard_slurm_built", {})))
        of_host = {}
        images = {}
        for host in () if args["installer_only"] else hosts:
            recipe = image_recipes.of_server(resolved[host], built)
            of_host[host] = store.id_of(design.named[host].role, recipe)
            images[of_host[host]] = recipe
        options = resolve_for(roles.load("installer"), design.services_host, variables, self.templar)
        installer = image_recipes.of_installer(resolved[hosts[0]]["repositories"], options)

        result = self.run_module(
            "railyard.cluster.images", {**args, "installer": installer, "images": images}, variables
        )
        lacking = [host for host, name in of_host.items() if f"build {name}" in result.get("actions", ())]
        return result | {"installer": store.id_of("installer", installer), "of_host": of_host, "lacking": lacking}

    def _roles(self, hosts: list[str], variables: TaskVars) -> dict[str, dict[str, Options]]:
        """Each host has `repositories`, since even a router without roles needs the distribution."""
        resolved: dict[str, dict[str, Options]] = defaultdict(dict)
        for host, role, options in resolve_all(hosts, variables["hostvars"], self.templar):
            if role.name not in _NOT_OF_SITE:
                resolved[host][role.name] = options
        for host in hosts:
            own = resolved[host].get("repositories")
            if not own:
                own = resolve_for(roles.load("repositories"), host, variables, self.templar)
                own |= {"repositories_vendors": [], "repositories_others": []}
            resolved[host]["repositories"] = source_requests.with_distribution(own)
        return resolved

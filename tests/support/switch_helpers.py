"""What the tests of the switch back ends share."""

import json
import sys
from contextlib import contextmanager
from functools import cache

from plugins.plugin_utils.rendering import files, options
from plugins.plugin_utils.rendering import role as roles
from plugins.plugin_utils.rendering.memo import LastResultCache
from plugins.plugin_utils.variables import groups as variables
from tests.lab.fakes.packages import STANDINS
from tests.lab.fakes.switch_os.server import serving
from tests.support.helpers import design

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f ops: {{ x }}"
SITE = {"dns_servers": ["192.0.2.53"], "ntp_servers": ["time.example.com"], "syslog_servers": ["192.0.2.14"]}
SITE |= {"admins": [{"name": "ops", "keys": [KEY]}], "gpu_nodes": 17}


@cache
def _variables(keys):
    plan = design(**SITE | json.loads(keys))
    groups = variables.group_variables(plan)
    return {
        device.name: groups["all"] | groups.get(variables.groups_of(plan, device, own)[0], {}) | own
        for device, own in variables.host_variables(plan)
    }


def rendered(device, role, overrides=None, **keys):
    merged = _variables(json.dumps(keys))[device] | (overrides or {})
    resolved = options.resolve(roles.load(role), merged, None, LastResultCache())
    return {file.path: file.content for file in files.render(roles.load(role), resolved, LastResultCache())}


def module_params(content):
    """The parameters of `switch_config` for a back end whose configuration is one file."""
    file = {"path": "/config", "content": content, "mode": "0644", "owner": "root"}
    return {
        "role": "switch",
        "files": [file | {"check": [], "effects": [], "placeholders": {}}],
        "secrets": [],
        "accounts": [],
        "people": {},
        "other_sudoers": None,
        "standing": {},
        "peers": [],
        "accept_losses": True,
        "settle_seconds": 0,
        "check_seconds": 0,
        "rollback_seconds": 300,
    }


@contextmanager
def commands_of(simulator, tool, folder):
    """Puts the simulator's commands on PATH, beside a systemd whose timers never fire."""
    for name in ("nv", "config", "sonic-cfggen"):
        (folder / name).symlink_to(STANDINS / "switch_command.py")
        tool(name, f'SIMULATED_SWITCH={folder} exec {sys.executable} -IS {folder / name} "$@"')
    tool("systemd-run")
    tool("systemctl", "exit 3")
    with serving(simulator, folder):
        yield simulator

"""Make a node safe for Slurm's files to change."""

from __future__ import annotations

DOCUMENTATION = r"""
module: slurm_guard
short_description: Make a node safe for Slurm's files to change
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Refuses users whose uid is taken, adds the C(slurm) account, and admits the account of this run to SSH
    whether or not it has a job.
  - On a controller, refuses a state folder that is not shared or has lost its content. It drains the nodes that are
    being removed, and refuses a change that would end a job.
options:
  users:
    description: The users, each with its C(name) and C(uid).
    type: list
    elements: dict
    default: []
  duty:
    description: What the node does.
    type: str
    choices: [primary, backup, login]
  admits_users:
    description: Whether a controller lets users log in. If not, the account of this run must be none of them.
    type: bool
    default: false
    version_added: 0.2.0
  state_folder:
    description: Where a controller keeps Slurm's state.
    type: path
  shared:
    description: Whether two controllers share that folder.
    type: bool
    default: false
  partitions:
    description: Its partitions besides the nodes' own.
    type: list
    elements: str
    default: []
  nodes:
    description: The nodes of the new configuration, as in the role's C(slurm_nodes).
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Prepare a compute node
  railyard.cluster.slurm_guard:
    users: [{name: ana, uid: 2001}]
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.scheduler.slurm import guards


def main() -> None:
    entries = {"type": "list", "elements": "dict", "default": []}
    module = AnsibleModule(
        argument_spec={
            "users": entries,
            "duty": {"type": "str", "choices": ["primary", "backup", "login"]},
            "admits_users": {"type": "bool", "default": False},
            "state_folder": {"type": "path"},
            "shared": {"type": "bool", "default": False},
            "nodes": entries,
            "partitions": {"type": "list", "elements": "str", "default": []},
        },
        required_if=[("duty", duty, ["state_folder"]) for duty in ("primary", "backup")],
        supports_check_mode=True,
    )
    finish(module, lambda: guards.guard(module.params, check_mode=module.check_mode))


if __name__ == "__main__":
    main()

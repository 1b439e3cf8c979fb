"""Find out in one call whether a node's roles have nothing to do."""

from __future__ import annotations

DOCUMENTATION = r"""
module: survey
short_description: Find out in one call whether a node's roles have nothing to do
version_added: 0.2.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Does the work of every task of the roles in check mode, proofs included, and stops at the first that would change
    something or fail. The playbooks run those tasks only on a node that is not in order.
  - A task gives only O(roles). The action of the same name fills in the other options.
extends_documentation_fragment: [railyard.cluster.run_lock]
options:
  roles:
    description: The roles to survey, in order. Those that are not in the node's C(railyard_roles) are left out.
    type: list
    elements: str
    required: true
  steps:
    description: The role, the module and the arguments of each task.
    type: list
    elements: dict
    default: []
  secrets:
    description: The values of the placeholders in the roles' files.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The role option.
        type: str
        required: true
      value:
        description: Its value.
        type: str
        required: true
  standing:
    description: The node's rack, cables and addresses, and the approved bundle.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Look at the health service and the exporters
  railyard.cluster.survey:
    roles: [health, exporters]
  register: surveyed
"""

RETURN = r"""
in_order:
  description: Whether the roles would change nothing, and pass every proof at once.
  returned: success
  type: bool
why:
  description: The first step that has work to do or fails.
  returned: when the node is not in order
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.config import role_files, run_lock
from ..module_utils.core.results import WITHOUT_ARGUMENTS
from ..module_utils.operations import survey


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "roles": {"type": "list", "elements": "str", "required": True},
            "steps": {"type": "list", "elements": "dict", "default": []},
            **{name: role_files.ARGUMENTS[name] for name in ("secrets", "standing", "run")},
        },
        supports_check_mode=True,
    )
    run_lock.finish(module, lambda: survey.survey(module.params, check_mode=module.check_mode) | WITHOUT_ARGUMENTS)


if __name__ == "__main__":
    main()

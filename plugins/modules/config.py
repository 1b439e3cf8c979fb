"""Bring a role's files and services to their reviewed state."""

from __future__ import annotations

DOCUMENTATION = r"""
module: config
short_description: Bring a role's files and services to their reviewed state
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Renders the role's templates with the code that writes the bundle. Then, in one round trip, it compares each
    file, runs the program's own checker, replaces atomically, removes what the role no longer renders, performs
    the files' effects and starts the role's services.
  - An effect is recorded on the node until it has succeeded, so a rerun finishes what a failed run began.
  - An effect that could disturb a job waits until the node is idle. A reboot is left to the restart stage.
  - A delegated task renders the files of the host that it is delegated to.
  - A task gives only O(role). The action of the same name fills in the other options.
extends_documentation_fragment: [railyard.cluster.run_lock, railyard.cluster.role_files]
"""

EXAMPLES = r"""
- name: Configure the networks
  railyard.cluster.config:
    role: network
"""

RETURN = r"""
paths:
  description: The files that were written or removed.
  returned: success
  type: list
  elements: str
actions:
  description: The effects that were performed, and the units that were enabled or started.
  returned: success
  type: list
  elements: str
settled:
  description: Whether the files are in effect and the node waits for no restart, so that a proof can run.
  returned: success
  type: bool
needs:
  description: The pending actions, each entry with its C(action) and C(reason).
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.config import deployed_layout, role_files, run_lock
from ..module_utils.core.results import WITHOUT_ARGUMENTS, Outcome


def main() -> None:
    module = AnsibleModule(argument_spec=role_files.ARGUMENTS, supports_check_mode=True)

    params: role_files.Params = module.params

    def converge() -> Outcome:
        warnings = deployed_layout.check_and_record_layout(params["standing"], check_mode=module.check_mode)
        outcome = role_files.converge(params, check_mode=module.check_mode)
        return {**outcome, "warnings": warnings + outcome["warnings"], **WITHOUT_ARGUMENTS}

    run_lock.finish(module, converge)


if __name__ == "__main__":
    main()

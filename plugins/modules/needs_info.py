"""Tell what a node still waits for, and whether it runs a job."""

from __future__ import annotations

DOCUMENTATION = r"""
module: needs_info
short_description: Tell what a node still waits for, and whether it runs a job
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Reads what the other modules recorded on the node. A reboot clears the restarts that were pending before it.
  - A job is any process that holds a GPU or an RDMA device open, other than NVIDIA's own services, or a Slurm step.
extends_documentation_fragment: [railyard.cluster.run_lock]
options:
  planned:
    description: Needs to add. Check mode records nothing on the node, so its needs arrive here.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Ask what the node waits for
  railyard.cluster.needs_info:
  register: node
"""

RETURN = r"""
needs:
  description: The pending actions, each entry with its C(action) and C(reason).
  returned: success
  type: list
  elements: dict
scheduler_needs:
  description: Likewise, for the scheduler's own files.
  returned: success
  type: list
  elements: dict
actions:
  description: The distinct actions, out of C(reboot), C(power_cycle), C(replacement) and C(rerun).
  returned: success
  type: list
  elements: str
restart:
  description: Whether any of them takes a restart.
  returned: success
  type: bool
jobs:
  description: The processes that a restart would hurt.
  returned: success
  type: list
  elements: str
holds:
  description: The owners who keep the node out of service.
  returned: success
  type: list
  elements: str
roles:
  description: The roles that have written files here.
  returned: success
  type: list
  elements: str
in_service:
  description: Whether the node has ever been built to the end.
  returned: success
  type: bool
boot_id:
  description: The kernel's id of this boot.
  returned: success
  type: str
is_controller:
  description: Whether Ansible itself runs on this node.
  returned: success
  type: bool
uuid:
  description: The server's UUID from its firmware, or null if it has none.
  returned: success
  type: str
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.config import run_lock
from ..module_utils.operations import needs


def main() -> None:
    module = AnsibleModule(
        argument_spec={"planned": {"type": "list", "elements": "dict", "default": []}, **run_lock.ARGUMENT},
        supports_check_mode=True,
    )
    run_lock.finish(module, lambda: needs.describe(module.params["planned"]))


if __name__ == "__main__":
    main()

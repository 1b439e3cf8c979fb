"""Make sure that a node can take the pinned Slurm and Pyxis."""

from __future__ import annotations

DOCUMENTATION = r"""
module: slurm_release
short_description: Make sure that a node can take the pinned Slurm and Pyxis
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Refuses a Pyxis that was built for another Slurm release. Outside an upgrade it refuses any change of the
    installed Slurm, and in one a step back, a jump of more than three releases, or packages that cannot be had.
  - It changes nothing but apt's lists.
options:
  version:
    description: The pinned Slurm.
    type: str
    required: true
  pinned:
    description: Versions by package.
    type: dict
    required: true
  keep:
    description: The packages whose pin is only a default. They follow the cluster's Slurm.
    type: list
    elements: str
    default: []
  built:
    description: What M(railyard.cluster.slurm_version_info) found on another node of the cluster.
    type: dict
    default: {}
  upgrade:
    description: Whether this is an upgrade.
    type: bool
    default: false
  follows_controller:
    description: Also refuse to get ahead of the running controller.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Check an upgrade
  railyard.cluster.slurm_release:
    version: 25.11.7
    pinned: {slurm-smd-client: 25.11.7}
    upgrade: true
"""

RETURN = r"""
differs:
  description: Whether another version of Slurm is installed.
  returned: success
  type: bool
pinned:
  description: The versions to install, by package.
  returned: success
  type: dict
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.scheduler.slurm import releases


def main() -> None:
    flag = {"type": "bool", "default": False}
    module = AnsibleModule(
        argument_spec={
            "version": {"type": "str", "required": True},
            "pinned": {"type": "dict", "required": True},
            "keep": {"type": "list", "elements": "str", "default": []},
            "built": {"type": "dict", "default": {}},
            "upgrade": flag,
            "follows_controller": flag,
        },
        supports_check_mode=True,
    )
    finish(module, lambda: releases.validate_release(module.params, check_mode=module.check_mode))


if __name__ == "__main__":
    main()

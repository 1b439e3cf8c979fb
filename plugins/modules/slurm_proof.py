"""Prove that a node has joined Slurm."""

from __future__ import annotations

DOCUMENTATION = r"""
module: slurm_proof
short_description: Prove that a node has joined Slurm
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - A controller must answer. A compute node must have registered with all that it should have, and offer PMIx.
  - Warns of a drain, and of CPUs that are laid out otherwise than Slurm is told. It changes nothing.
options:
  node:
    description: The node's name.
    type: str
    required: true
  controller:
    description: Whether it is a controller.
    type: bool
    default: false
  compute:
    description: A compute node's shape, as in the role's C(slurm_compute).
    type: dict
  timeout:
    description: Seconds to wait.
    type: int
    default: 180
"""

EXAMPLES = r"""
- name: Prove the controller
  railyard.cluster.slurm_proof:
    node: tor1-ctl001
    controller: true
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.scheduler.slurm import checks


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "node": {"type": "str", "required": True},
            "controller": {"type": "bool", "default": False},
            "compute": {"type": "dict"},
            "timeout": {"type": "int", "default": 180},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: checks.prove(module.params))


if __name__ == "__main__":
    main()

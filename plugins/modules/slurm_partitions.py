"""Undo what was changed by hand in Slurm's partitions."""

from __future__ import annotations

DOCUMENTATION = r"""
module: slurm_partitions
short_description: Undo what was changed by hand in Slurm's partitions
version_added: 0.2.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Compares the partitions that the controller has with this node's C(slurm.conf), and reconfigures Slurm if they
    differ in their nodes, limits, priorities or who may use them.
  - It only warns while a partition is closed by hand, or while one that was made by hand has jobs.
"""

EXAMPLES = r"""
- name: Bring the partitions back to slurm.conf
  railyard.cluster.slurm_partitions:
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.scheduler.slurm import partitions


def main() -> None:
    module = AnsibleModule(argument_spec={}, supports_check_mode=True)
    finish(module, lambda: partitions.converge(check_mode=module.check_mode))


if __name__ == "__main__":
    main()

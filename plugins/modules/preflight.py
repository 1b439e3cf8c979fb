"""Compare a server with what its model promises."""

from __future__ import annotations

DOCUMENTATION = r"""
module: preflight
short_description: Compare a server with what its model promises
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Checks the OS, the kernel headers, CPU threads, memory, NVMe capacity, every NIC and GPU, and that each GPU
    is beside its own NIC in the PCI tree. It lists every mismatch and changes nothing.
  - Cards that are named by their place are sought as M(railyard.cluster.pci_places) seeks them.
  - Reads sysfs, so it works before any driver is installed.
options:
  os:
    description: The distribution's id and version, such as V(debian-13).
    type: str
    required: true
  architecture:
    description: The processor.
    type: str
    choices: [x86_64, aarch64]
    default: x86_64
  gpu:
    description: The GPUs' model, or their PCI id such as V(10de:3182).
    type: str
    default: b300
  threads:
    description: The least number of hardware threads.
    type: int
    default: 0
  memory_gb:
    description: The least installed memory. Up to 4% may be hidden by firmware and the kernel.
    type: int
    default: 0
  nvme_tb:
    description: The least raw capacity of all NVMe drives together.
    type: float
    default: 0
  cards:
    description: The NICs, each with its C(model) and its C(pci) address or place.
    type: list
    elements: dict
    default: []
  rails:
    description: The PCI address or place of each C(gpu) and, where there is a fabric, its C(nic).
    type: list
    elements: dict
    default: []
  management:
    description: The address of the management port's card, which gets no place.
    type: str
  scheduler:
    description: The scheduler that the node is to have. If Railyard set the other one up here, that must be stopped.
    type: str
    choices: [slurm, kubernetes, none]
    default: none
"""

EXAMPLES = r"""
- name: Check a CPU node
  railyard.cluster.preflight:
    os: ubuntu-24.04
    threads: 128
    memory_gb: 512
    cards:
      - {pci: "0000:41:00.0", model: bluefield-3}
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.inspection import preflight


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "os": {"type": "str", "required": True},
            "architecture": {"type": "str", "choices": ["x86_64", "aarch64"], "default": "x86_64"},
            "gpu": {"type": "str", "default": "b300"},
            "threads": {"type": "int", "default": 0},
            "memory_gb": {"type": "int", "default": 0},
            "nvme_tb": {"type": "float", "default": 0},
            "cards": {"type": "list", "elements": "dict", "default": []},
            "rails": {"type": "list", "elements": "dict", "default": []},
            "management": {"type": "str"},
            "scheduler": {"type": "str", "choices": ["slurm", "kubernetes", "none"], "default": "none"},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: preflight.inspect(module.params))


if __name__ == "__main__":
    main()

"""Prove that every GPU is there and the NVLink fabric is up."""

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_proof
short_description: Prove that every GPU is there and the NVLink fabric is up
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Checks that the open driver is loaded at the version of Fabric Manager, that GPUDirect RDMA has what it needs,
    and that each GPU is present, persistent, registered with the fabric and has all its NVLinks. It changes nothing.
options:
  gpus:
    description: The GPUs' PCI addresses.
    type: list
    elements: str
    required: true
  version:
    description: The version of the driver and of Fabric Manager.
    type: str
    required: true
  domain:
    description: What NVLink joins. V(rack) asks for IMEX in place of Fabric Manager, and V(none) for no NVLink.
    type: str
    choices: [board, rack, none]
    default: board
  nvlinks:
    description: The NVLinks of each GPU.
    type: int
    default: 18
  rdma:
    description: How the NICs reach GPU memory.
    type: str
    choices: [dma-buf, peermem]
    default: dma-buf
  timeout:
    description: Seconds to wait for the fabric.
    type: int
    default: 180
"""

EXAMPLES = r"""
- name: Prove the GPUs
  railyard.cluster.gpu_proof:
    gpus: "{{ railyard_rails | map(attribute='gpu') }}"
    version: 595.91.07
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.inspection import gpu_checks


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "gpus": {"type": "list", "elements": "str", "required": True},
            "version": {"type": "str", "required": True},
            "domain": {"type": "str", "choices": ["board", "rack", "none"], "default": "board"},
            "nvlinks": {"type": "int", "default": 18},
            "rdma": {"type": "str", "choices": ["dma-buf", "peermem"], "default": "dma-buf"},
            "timeout": {"type": "int", "default": 180},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: gpu_checks.prove(module.params))


if __name__ == "__main__":
    main()

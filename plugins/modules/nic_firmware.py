"""Bring the firmware settings of a node's NICs to their wanted state."""

from __future__ import annotations

DOCUMENTATION = r"""
module: nic_firmware
short_description: Bring the firmware settings of a node's NICs to their wanted state
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Reads every card with C(mlxconfig), and writes the settings whose next-boot value is not the wanted one.
  - A setting that is written but not in effect is pending. The node is then marked as waiting for a power cycle.
    The module itself resets nothing.
  - Leaves alone the card that manages the NVSwitches, and a BlueField whose Arm side restricts the host.
  - A name that a card does not list is an error, unless the card has pending settings, which may reveal it.
    It is no error if it ends in C(_P2), if it switches off a feature that the card lacks, or if it is the link type
    of a card that has only that one.
options:
  cards:
    description: The cards.
    type: list
    elements: dict
    required: true
    suboptions:
      pci:
        description: The address or place of the card's first function.
        type: str
        required: true
      model:
        description: The card's model.
        type: str
        required: true
        choices: [connectx-7, connectx-8, connectx-9, bluefield-3]
      settings:
        description: Values by name, as numbers or as names of choices. A list gives an array's elements.
        type: dict
        required: true
  addresses:
    description: The address of each place, as M(railyard.cluster.pci_places) returns them. Check mode needs them on a
      node whose places are not recorded yet.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Put a BlueField-3 in NIC mode
  railyard.cluster.nic_firmware:
    cards:
      - pci: "0000:41:00.0"
        model: bluefield-3
        settings: {INTERNAL_CPU_OFFLOAD_ENGINE: 1}
"""

RETURN = r"""
cards:
  description: For each card, the settings that were C(written), those that are C(pending), and why it was C(skipped).
  returned: success
  type: list
  elements: dict
needs:
  description: The pending actions, each entry with its C(action) and C(reason).
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.node_state import NodeState
from ..module_utils.core.results import finish
from ..module_utils.hardware import nic_firmware


def main() -> None:
    card = {
        "pci": {"type": "str", "required": True},
        "model": {
            "type": "str",
            "required": True,
            "choices": ["connectx-7", "connectx-8", "connectx-9", "bluefield-3"],
        },
        "settings": {"type": "dict", "required": True},
    }
    module = AnsibleModule(
        argument_spec={
            "cards": {"type": "list", "elements": "dict", "required": True, "options": card},
            "addresses": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
    )
    cards = nic_firmware.located(module.params["cards"], module.params["addresses"])
    finish(module, lambda: nic_firmware.converge(NodeState.load("nic_firmware"), cards, check_mode=module.check_mode))


if __name__ == "__main__":
    main()

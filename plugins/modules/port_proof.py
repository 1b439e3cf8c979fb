"""Prove that a full-size packet crosses every port to its leaf."""

from __future__ import annotations

DOCUMENTATION = r"""
module: port_proof
short_description: Prove that a full-size packet crosses every port to its leaf
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Checks each port's link, MTU, address and source route, then pings its leaf with an unfragmented packet of the
    MTU's size. Also checks that the BGP sessions are established. It changes nothing.
options:
  ports:
    description: The ports, each with its C(name), its C(address) with prefix length, and its leaf as C(gateway).
    type: list
    elements: dict
    required: true
  bonded:
    description: The ports that LACP must have joined into C(bond0).
    type: list
    elements: str
    default: []
  mtu:
    description: The size of the packet.
    type: int
    default: 9000
  peers:
    description: The addresses of the BGP neighbours.
    type: list
    elements: str
    default: []
  timeout:
    description: Seconds to wait for links and sessions.
    type: int
    default: 90
"""

EXAMPLES = r"""
- name: Prove one rail
  railyard.cluster.port_proof:
    ports:
      - {name: rail0p0, address: 10.16.0.2/28, gateway: 10.16.0.1}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.inspection import port_checks


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "ports": {"type": "list", "elements": "dict", "required": True},
            "bonded": {"type": "list", "elements": "str", "default": []},
            "mtu": {"type": "int", "default": 9000},
            "peers": {"type": "list", "elements": "str", "default": []},
            "timeout": {"type": "int", "default": 90},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: port_checks.prove(module.params))


if __name__ == "__main__":
    main()

"""Add what a run has erased to the certificate."""

from __future__ import annotations

DOCUMENTATION = r"""
module: erasure_certificate
short_description: Add what a run has erased to the certificate
version_added: 0.2.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Delegate it to the services host, which knows the servers that have stayed off since they were erased. The
    certificate is written on the controller, with the other results that the C(erase) playbook has registered.
  - A server that is erased leaves the record of the handover. Once the certificate passes, the record of the approvals
    moves into its folder.
options:
  dest:
    description: The certificate's folder.
    type: path
    required: true
  hosts:
    description: The devices to add. Without any, nothing is written.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Find out what is left to erase
  railyard.cluster.erasure_certificate:
    dest: tor1-erasure
  delegate_to: "{{ railyard_services_host }}"
  run_once: true
"""

RETURN = r"""
heading:
  description: The verdict, and where the certificate is.
  returned: success
  type: str
faults:
  description: What fails the certificate, by device.
  returned: success
  type: dict
servers_left:
  description: The servers that are not erased yet, or have a fault.
  returned: success
  type: list
  elements: str
others_left:
  description: Likewise the switches and the services host.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.bmc import session
from ..module_utils.core.results import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "dest": {"type": "path", "required": True},
            "hosts": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: {"changed": False, "erasures": session.erasures()})


if __name__ == "__main__":
    main()

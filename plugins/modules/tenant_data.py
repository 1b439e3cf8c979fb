"""Remove what a switch or the services host keeps of a customer."""

from __future__ import annotations

DOCUMENTATION = r"""
module: tenant_data
short_description: Remove what a switch or the services host keeps of a customer
version_added: 0.2.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Deletes the logs, the crash dumps, and the record of the approved bundle and its approvers.
  - On the services host it also deletes the history, the metrics and the alerts. The audit log of the BMCs stays.
options:
  services_host:
    description: Whether this is the services host.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Remove the customer from a switch
  railyard.cluster.tenant_data:
"""

RETURN = r"""
actions:
  description: What was removed.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish, of_steps
from ..module_utils.operations import tenant_data


def main() -> None:
    module = AnsibleModule(
        argument_spec={"services_host": {"type": "bool", "default": False}}, supports_check_mode=True
    )
    steps = tenant_data.steps(is_services_host=module.params["services_host"])
    finish(module, lambda: of_steps(steps, check_mode=module.check_mode))


if __name__ == "__main__":
    main()

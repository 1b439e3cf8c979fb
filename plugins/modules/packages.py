"""Bring a set of apt packages to its pinned versions."""

from __future__ import annotations

DOCUMENTATION = r"""
module: packages
short_description: Bring a set of apt packages to its pinned versions
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Installs what is missing, at exact versions where they are pinned, and holds the pinned packages.
  - Runs C(apt-get update) only when something is to be installed, and installs nothing if a pinned version is absent.
  - A set of drivers is never replaced outside the restart stage, nor touched while the node runs a job.
    The node is marked as waiting for that stage instead.
extends_documentation_fragment: [railyard.cluster.run_lock]
options:
  name:
    description: The set's name, under which the node remembers its pending actions.
    type: str
    required: true
  wanted:
    description: The set.
    type: dict
    required: true
    suboptions:
      first:
        description: Packages to install in an apt run of their own, before the others.
        type: list
        elements: str
        default: []
      present:
        description: Packages of which any version will do.
        type: list
        elements: str
        default: []
      pinned:
        description: Versions by package. The epoch and the Debian revision may be left out.
        type: dict
        default: {}
      keep:
        description: Pinned packages that stay at their installed version. Their pin is for a first installation.
        type: list
        elements: str
        default: []
      hold:
        description: Shell patterns of further packages to hold, where they are installed.
        type: list
        elements: str
        default: []
      rivals:
        description: Shell patterns of packages whose presence makes a first installation a replacement.
        type: list
        elements: str
        default: []
      kernel_headers:
        description: Install the headers of the running kernel and of the newest one.
        type: bool
        default: false
      reboot:
        description: The pinned packages are drivers, and take a reboot.
        type: bool
        default: false
      alone:
        description: Leave the packages alone that have the old version of a pinned one. Otherwise they move with it.
        type: bool
        default: false
      start:
        description: Whether the packages may start and restart their own services.
        type: bool
        default: true
  maintenance:
    description: The node is about to be restarted, so installed drivers may be replaced.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Install one version of the driver
  railyard.cluster.packages:
    name: driver
    wanted:
      first: [nvidia-driver-pinning-595.91.07]
      pinned: {nvidia-open: 595.91.07}
      kernel_headers: true
      reboot: true
"""

RETURN = r"""
actions:
  description: What was installed and held.
  returned: success
  type: list
  elements: str
needs:
  description: The pending actions, each entry with its C(action) and C(reason).
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.config import run_lock
from ..module_utils.core.node_state import NodeState
from ..module_utils.core.results import Outcome
from ..module_utils.packages import apt


def main() -> None:
    names = {"type": "list", "elements": "str", "default": []}
    flag = {"type": "bool", "default": False}
    options = {
        "first": names,
        "present": names,
        "keep": names,
        "hold": names,
        "rivals": names,
        "pinned": {"type": "dict", "default": {}},
    }
    module = AnsibleModule(
        argument_spec={
            "name": {"type": "str", "required": True},
            "wanted": {
                "type": "dict",
                "required": True,
                "options": {
                    **options,
                    "kernel_headers": flag,
                    "reboot": flag,
                    "alone": flag,
                    "start": flag | {"default": True},
                },
            },
            "maintenance": flag,
            **run_lock.ARGUMENT,
        },
        supports_check_mode=True,
    )

    def converge() -> Outcome:
        return apt.converge(
            NodeState.load(f"{module.params['name']}_packages"),
            apt.PackageSet.of(module.params["wanted"]),
            maintenance=module.params["maintenance"],
            check_mode=module.check_mode,
            run=module.params["run"].get("started"),
        )

    run_lock.finish(module, converge)


if __name__ == "__main__":
    main()

"""Build the servers' images and the installer."""

from __future__ import annotations

DOCUMENTATION = r"""
module: images
short_description: Build the servers' images and the installer
version_added: 0.2.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Delegate it to the services host. It builds with mmdebstrap what that host does not have yet.
  - Servers with the same packages share an image. An image is built once, and never changes.
  - A task gives only O(hosts) and O(installer_only). The action of the same name works out the recipes.
options:
  hosts:
    description: The servers.
    type: list
    elements: str
    required: true
  installer_only:
    description: Whether to build no image, as for an erasure.
    type: bool
    default: false
  installer:
    description: The installer's recipe.
    type: dict
  images:
    description: The recipe of each image, by its id.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Build what these servers are installed from
  railyard.cluster.images:
    hosts: "{{ ansible_play_hosts }}"
  delegate_to: "{{ railyard_services_host }}"
  run_once: true
"""

RETURN = r"""
installer:
  description: The installer's id.
  returned: success, if there is a host
  type: str
of_host:
  description: The id of each server's image.
  returned: success
  type: dict
lacking:
  description: The servers whose image had to be built, or in check mode would have to.
  returned: success
  type: list
  elements: str
actions:
  description: What was built.
  returned: success
  type: list
  elements: str
"""

from collections.abc import Iterator
from functools import partial
from typing import TypedDict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import Step, finish, of_steps
from ..module_utils.imaging import boot_files, fill, server_image, store


class Params(TypedDict):
    installer: boot_files.Recipe
    images: dict[str, fill.Recipe]


def steps(params: Params) -> Iterator[Step]:
    installer = store.id_of("installer", params["installer"])
    if not store.find(installer):
        yield f"build {installer}", partial(store.add, installer, partial(boot_files.build, params["installer"]))
    for name, recipe in params["images"].items():
        if not store.find(name):
            yield f"build {name}", partial(store.add, name, partial(server_image.build, recipe))


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "hosts": {"type": "list", "elements": "str", "required": True},
            "installer_only": {"type": "bool", "default": False},
            "installer": {"type": "dict"},
            "images": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: of_steps(steps(module.params), check_mode=module.check_mode))


if __name__ == "__main__":
    main()

"""The options that carry a rendered role."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  role:
    description: One of this collection's roles.
    type: str
    required: true
  files:
    description: The rendered files.
    type: list
    elements: dict
    default: []
  secrets:
    description: The values of the placeholders in the files.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The role option.
        type: str
        required: true
      value:
        description: Its value.
        type: str
        required: true
  effects:
    description: What can follow a changed file, in order.
    type: list
    elements: dict
    default: []
  services:
    description: Units to enable and start.
    type: list
    elements: str
    default: []
  needs_hardware:
    description: Hold effects and starts back while the node waits for a restart.
    type: bool
    default: false
  people:
    description: The names of the C(admins), C(users) or C(customers). Whoever has left one of these lists loses access.
    type: dict
    default: {}
  other_sudoers:
    description: The accepted files in C(/etc/sudoers.d). If it is given, any other file there gets a warning.
    type: list
    elements: str
  standing:
    description:
      - The device's rack, cables and addresses, and the approved bundle. The device remembers them,
        and refuses a change to them that no plan has announced.
    type: dict
    default: {}
"""

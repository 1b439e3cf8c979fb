---
argument_specs:
  main:
    short_description: Prepare the services host to build images, and to boot servers into the installer
    description:
      - Gives the services host the tools that build images, the installer's program, and each server's settings for it.
      - It builds and installs nothing by itself. The playbooks C(images), C(install) and C(erase) do that.
    options:
      railyard_os:
        description: The operating system on the node. It is one of those that the key C(os) of a spec takes.
        type: str
        default: ubuntu-24.04
      railyard_services_address:
        description: The address of the services host, which answers DHCP and is the only host that may reach the BMCs.
        type: str
      railyard_admins:
        description:
          - Accounts that log in with a key and have sudo without a password.
          - One that leaves the list is locked, and loses these keys, sudo and its open logins. Its files stay.
        type: list
        elements: dict
        default: []
        options:
          name: {description: The account., type: str, required: true}
          keys: {description: Its SSH public keys., type: list, elements: str, required: true}
      installer_servers:
        description: >-
          The servers, each with its C(name), the C(address) and C(gateway) of its management port, and C(boot_gb) and
          C(boot_model), which select its boot disk.
        type: list
        elements: raw
        default: []
      installer_management_pool:
        description: The one prefix that is routed over the management port.
        type: str
        required: true
      installer_least_gb:
        description: The minimum size of a boot disk.
        type: int
        default: 100
      installer_kernel_options:
        description: Further options for the installer's kernel, such as a serial console. An installed system keeps them.
        type: list
        elements: str
        default: []

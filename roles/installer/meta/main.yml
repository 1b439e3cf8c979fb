---
galaxy_info:
  author: The Railyard maintainers
  description: Prepare the services host to build images, and to boot servers into the installer
  license: Apache-2.0
  min_ansible_version: "2.19"

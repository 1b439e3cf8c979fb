"""Apply Kubernetes manifests, server-side and strictly."""

from __future__ import annotations

DOCUMENTATION = r"""
module: kubernetes_objects
short_description: Apply Kubernetes manifests, server-side and strictly
version_added: 0.1.0
author: The Railyard maintainers (!UNKNOWN)
description:
  - Runs C(kubectl) on a member, since Ubuntu 24.04's Python client is too old for C(kubernetes.core.k8s).
  - An operator may still be installing the kinds that a manifest uses, so a refusal is retried until O(timeout).
  - An object that leaves a manifest stays in the cluster. M(railyard.cluster.kubernetes_prune) removes Railyard's own.
options:
  sources:
    description: Files on the member, or URLs, in order. A file that is absent is skipped.
    type: list
    elements: str
    required: true
  checksums:
    description: The SHA-256 checksums of sources that are URLs. Nothing is applied if one differs.
    type: dict
    default: {}
  timeout:
    description: Seconds to keep trying.
    type: int
    default: 600
"""

EXAMPLES = r"""
- name: Apply the rails
  railyard.cluster.kubernetes_objects:
    sources: [/etc/kubernetes/railyard/manifests/rails.yaml]
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils.core.results import finish
from ..module_utils.scheduler.kubernetes import manifests


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "sources": {"type": "list", "elements": "str", "required": True},
            "checksums": {"type": "dict", "default": {}},
            "timeout": {"type": "int", "default": 600},
        },
        supports_check_mode=True,
    )
    sources = module.params["sources"]
    checksums = module.params["checksums"]
    seconds = module.params["timeout"]
    finish(module, lambda: manifests.converge_checked(sources, checksums, seconds, check_mode=module.check_mode))


if __name__ == "__main__":
    main()

"""Writes the certificate of what is erased, and releases those devices from the customer's records."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..module_utils.core import shapes
from ..module_utils.core.results import Outcome
from ..module_utils.installer import job
from ..module_utils.installer.job import Erasure
from ..plugin_utils.base.action import Action
from ..plugin_utils.change import in_force
from ..plugin_utils.common import json_files, output
from ..plugin_utils.design.model import Design
from ..plugin_utils.inputs import sidecar_files
from ..plugin_utils.inputs.spec_file import design_in
from ..plugin_utils.reports import erasure
from ..plugin_utils.reports.erasure import Certificate, Other
from ..plugin_utils.run import operator
from ..plugin_utils.run.task_vars import TaskVars

ARGUMENTS = {"dest": {"type": "path", "required": True}, "hosts": {"type": "list", "elements": "str", "default": []}}


def _release(design: Design, certificate: Certificate, out: output.Folder, spec: str) -> None:
    """An erased server is Railyard's again. The approvals end with the contract, and their record goes with it."""
    sidecar_files.take_back(spec, design, [name for name, own in certificate["servers"].items() if job.is_clean(own)])
    approvals = in_force.path_beside(Path(spec), design.spec.name)
    if certificate["verdict"] == "pass" and approvals.exists():
        out.write({approvals.name: approvals.read_bytes()})
        approvals.unlink()


class ActionModule(Action):
    def _attempts(self, hosts: list[str], variables: TaskVars) -> tuple[dict[str, Erasure | None], dict[str, Other]]:
        """From the registered results: each server's failure or None, and the other devices."""
        servers = erasure.servers_of(design_in(variables))
        by = operator.operator_name(variables, self.templar)
        attempts: dict[str, Erasure | None] = {}
        others = {}
        for host in hosts:
            own = variables["hostvars"].raw_get(host)
            faults = [str(own.get("railyard_failure") or "It gave no answer.")]
            if "erasure" in own.get("railyard_erased", {}) and not own.get("railyard_failure"):
                attempts[host] = None
            elif host in servers:
                serial = own.get("railyard_identity", {}).get("serial", "")
                attempts[host] = Erasure(
                    time=json_files.now(),
                    by=by,
                    serial=serial,
                    drives=[],
                    drives_listed_by_bmc=0,
                    removed=[],
                    faults=faults,
                )
            else:
                removed = own.get("railyard_emptied", {}).get("actions", [])
                others[host] = Other(time=json_files.now(), by=by, removed=removed, faults=[] if removed else faults)
        return attempts, others

    def act(self, variables: TaskVars) -> Outcome:
        args = self.arguments(ARGUMENTS)
        answer = self.run_module("railyard.cluster.erasure_certificate", args, variables)
        if answer.get("failed"):
            return answer
        standing: Mapping[str, Erasure] = shapes.checked(answer["erasures"], dict[str, Erasure])
        design = design_in(variables)
        dest = Path(args["dest"])
        hosts = [] if self.check_mode else args["hosts"]
        with output.opened(dest, check_mode=not hosts) as out:  # Without hosts, it only refuses a file in the way.
            last = erasure.last(dest, design)
            certificate = erasure.amended(design, last, standing, *self._attempts(hosts, variables))
            changes = out.write(erasure.files(certificate, last))
            if hosts:
                _release(design, certificate, out, variables["railyard_spec"])
        faults = erasure.faults(certificate)
        done = {*certificate["servers"], *certificate["others"]} - faults.keys()
        return {
            "changed": bool(hosts) and changes.changed,
            "heading": f"{erasure.heading(certificate)} See {dest / erasure.TEXT}.",
            "faults": faults,
            "servers_left": [name for name in erasure.servers_of(design) if name not in done],
            "others_left": [name for name in erasure.others_of(design) if name not in done],
        }

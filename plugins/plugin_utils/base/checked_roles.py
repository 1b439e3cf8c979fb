"""Resolves the roles of many hosts before anything is changed, and stops the run at a wrong variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ansible.template import Templar
from ansible.utils.display import Display

from ..bundle.contents import Resolved
from ..rendering.hosts import resolve_all
from ..rendering.role import RenderError
from ..run.task_vars import TaskVars
from .action import ActionError

QOS = ("railyard_roce_dscp", "railyard_roce_priority", "railyard_cnp_dscp", "railyard_cnp_priority")


def checked_roles(
    hosts: Iterable[str], variables: TaskVars, templar: Templar, mistakes: Sequence[str] = ()
) -> Iterator[Resolved]:
    """After the last host, it raises `ActionError` with the given mistakes and its own, if there are any."""
    qos: dict[str, dict[int, str]] = {name: {} for name in QOS}
    try:
        for host, role, options in resolve_all(hosts, variables["hostvars"], templar):
            for name in QOS:
                if name in options:
                    qos[name].setdefault(options[name], host)
            yield host, role, options
    except RenderError as error:
        mistakes = [*mistakes, str(error)]
    if mistakes:
        raise ActionError("\n".join(["Nothing was changed, because these variables are wrong:", *mistakes]))
    for name, first_hosts in qos.items():
        if len(first_hosts) > 1:
            each = ", ".join(f"{value} on {host}" for value, host in first_hosts.items())
            Display().warning(f"{name} is {each}. Hosts and switches must agree, so set it in group_vars/all.")

"""How every module ends.

Ansible checks a module's parameters against its `argument_spec`, so `main` gives them their type with one annotation:

    params: Params = module.params  # Params is a TypedDict with the keys of the argument_spec.
    finish(module, lambda: work(params, check_mode=module.check_mode))
"""

from __future__ import annotations

import errno
from collections.abc import Callable, Iterable, Mapping
from subprocess import TimeoutExpired
from typing import Protocol

from .errors import NodeError, RailyardError

# What a module or an action hands to Ansible. A result that Python code reads again has a TypedDict of its own.
Outcome = dict[str, object]
Step = tuple[str, Callable[[], object]]  # A description, and the function that does it.
# Ansible sends a module's arguments back with its result, which takes long if they hold whole roles.
WITHOUT_ARGUMENTS: Outcome = {"invocation": {}}


class Module(Protocol):
    """What `finish` needs of an AnsibleModule."""

    def warn(self, warning: str) -> None: ...
    def exit_json(self, **result: object) -> None: ...
    def fail_json(self, msg: str) -> None: ...


def finish(module: Module, work: Callable[[], Mapping[str, object]]) -> None:
    """Does a module's work, and ends the module with its result, its `warnings` or its error."""
    try:
        outcome = dict(work())
    except (RailyardError, OSError, TimeoutExpired) as error:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        module.fail_json(msg=f"{error}. Fix: make room there, and rerun." if is_full else str(error))
    else:
        for warning in warnings_of(outcome):
            module.warn(warning)
        outcome.pop("warnings", None)
        module.exit_json(**outcome)


def warnings_of(outcome: Mapping[str, object]) -> list[str]:
    warnings = outcome.get("warnings")
    return list(warnings) if isinstance(warnings, Iterable) else []


def verdict(heading: str, faults: list[str]) -> Outcome:
    """The outcome of a check that changes nothing."""
    if faults:
        raise NodeError("\n- ".join([f"{heading}:", *faults]))
    return {"changed": False}


def take_steps(steps: Iterable[Step], *, check_mode: bool) -> list[str]:
    """Takes each step before it asks for the next, and returns their descriptions. Check mode only lists them."""
    done = []
    for what, step in steps:
        if not check_mode:
            step()
        done.append(what)
    return done


def of_steps(steps: Iterable[Step], *, check_mode: bool) -> Outcome:
    """The outcome of `take_steps`."""
    done = take_steps(steps, check_mode=check_mode)
    return {"changed": bool(done), "actions": done, "diff": {"prepared": "\n".join(done)} if done else []}

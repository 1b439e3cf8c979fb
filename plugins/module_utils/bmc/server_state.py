"""Whether a server runs or has a system, by what its BMC, its SSH port and the services host's record say."""

from __future__ import annotations

import socket
from contextlib import suppress

from ..core.errors import NodeError
from .redfish import System
from .session import Session

SSH_PORT = 22


def answers(session: Session) -> bool:
    with suppress(OSError), socket.create_connection((session.params["host_address"], SSH_PORT), 5):
        return True
    return False


def is_on(system: System) -> bool:
    return system.page.get("PowerState") != "Off"


def has_system(session: Session) -> bool:
    """Whether the services host has seen this server run. The record outlives a server, so it names the serial."""
    return bool(session.record.get("system") == session.serial)


def note_if_it_has_a_system(session: Session) -> None:
    """An open SSH port proves nothing on a spare, which may run its maker's system, or during an install."""
    is_unsure = session.params["replacing"] or session.record.get("erased")
    if session.params["logs_in"] or (not is_unsure and answers(session)):
        session.remember(system=session.serial, erased=False, erasure=None)


def forget_erasure_if_on(session: Session, system: System) -> None:
    if session.record.get("erasure") and is_on(system):
        session.remember(erasure=None)


def may_stop(session: Session, system: System, what: str) -> bool:
    """Refuses to stop a server that runs and was not drained. Returns False in check mode, which stops nothing."""
    params = session.params
    runs = is_on(system) and (params["logs_in"] or params["customers"] or has_system(session) or answers(session))
    if runs and not params["drained"]:
        raise NodeError(
            "This server runs, but Railyard cannot log in to drain it. "
            "Fix: mend the login, or give -e railyard_undrained=true if its work may be lost."
        )
    session.changes.append(what)
    return not session.check_mode

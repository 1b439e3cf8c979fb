"""Starts ansible-playbook, and follows it to its end.

Ansible writes only to files, which the command reads as they grow. So a slow or closed terminal never holds up a run.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from ansible import constants

from . import ANSIBLES_OWN_WARNING, events
from .events import Event
from .invocation import COLLECTION, SPEC, Invocation, UsageError
from .progress import Progress
from .run_state import RunState
from .screen import Screen

_POLL_SECONDS = 0.2


def with_inventory(invocation: Invocation) -> Invocation:
    """Without -i, the inventory is the one that Ansible's settings name, or else this folder's spec."""
    if invocation.inventories:
        return invocation
    configured, origin = constants.config.get_config_value_and_origin("DEFAULT_HOST_LIST")
    if origin != "default":
        return replace(invocation, inventories=tuple(configured))
    if not Path(SPEC).exists():
        raise UsageError(
            f"This folder has no {SPEC}. Fix: go to the site's folder, name a spec with -i, or run `railyard init`."
        )
    return replace(invocation, inventories=(SPEC,))


def _environment(invocation: Invocation, events_file: Path) -> dict[str, str]:
    settings = {
        # The playbooks must be those that came with the command, whatever else is installed.
        "ANSIBLE_COLLECTIONS_PATH": os.pathsep.join([str(COLLECTION.parents[2]), *constants.COLLECTIONS_PATHS]),
        "ANSIBLE_CALLBACKS_ENABLED": ",".join([*constants.CALLBACKS_ENABLED, "railyard.cluster.events"]),
        "ANSIBLE_STDOUT_CALLBACK": "ansible.builtin.default",
        "ANSIBLE_NOCOLOR": "1",
        "ANSIBLE_FORCE_COLOR": "0",
        "PYTHONUNBUFFERED": "1",
        "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS") or f"ignore:{ANSIBLES_OWN_WARNING}",
        events.FILE_VARIABLE: str(events_file),
    }
    if constants.CONFIG_FILE is None:
        settings["ANSIBLE_CONFIG"] = str(COLLECTION / "ansible.cfg")
    return os.environ | settings


def _new_log(invocation: Invocation) -> Path:
    """An empty file that only its owner can read, outside the site's repository."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser() / "railyard"
    prefix = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{invocation.playbook.name}-"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(".log", prefix, folder)
    except OSError as error:
        fix = "set XDG_STATE_HOME to a folder that you can write to"
        raise UsageError(f"No log can be written in {folder} ({error.strerror}). Fix: {fix}.") from error
    os.close(descriptor)
    return Path(name)


@contextmanager
def _passing_signals_on(process: subprocess.Popen[bytes], run: RunState) -> Iterator[None]:
    """Ctrl-C and `kill` end Ansible, and the command stays to say what was done."""

    def pass_on(number: int, _frame: object) -> None:
        run.was_interrupted = True
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)  # A terminal has sent it to Ansible too, and a second one would cut its cleanup short.
        process.send_signal(number)

    before = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _reader(path: Path) -> TextIO:
    return path.open(encoding="utf-8", errors="replace")


def _follow(
    process: subprocess.Popen[bytes], folder: Path, run: RunState, invocation: Invocation, screen: Screen
) -> None:
    progress = Progress(invocation, screen)
    began = time.monotonic()
    unfinished = ""
    with _reader(folder / "events") as told, _reader(folder / "errors") as errors, _reader(run.log) as output:
        while run.status is None:
            time.sleep(_POLL_SECONDS)
            run.status = process.poll()  # First, so that the last turn reads all that Ansible wrote.
            run.seconds = time.monotonic() - began
            *lines, unfinished = (unfinished + told.read()).split("\n")
            for event in map(Event.of_line, lines):
                if event.kind == "report" and not invocation.playbook.has_json:
                    continue  # `install` checks the sources too, but its result is no report.
                run.apply(event)
                if not invocation.shows_ansible:
                    progress.apply(event, run.seconds)
            screen.relay(errors.read(), is_result=False)
            if invocation.shows_ansible:
                screen.relay(output.read(), is_result=True)
            progress.tick(run.seconds)
    progress.end_stage(run.seconds)
    screen.show_live("")


def run(invocation: Invocation, screen: Screen) -> RunState:
    state = RunState(_new_log(invocation))
    argv = [sys.executable, "-P", "-m", "ansible", "playbook", *invocation.playbook_arguments()]
    with tempfile.TemporaryDirectory(prefix="railyard-") as name:
        folder = Path(name)
        (folder / "events").touch()
        with state.log.open("ab") as log, (folder / "errors").open("ab") as errors:
            environment = _environment(invocation, folder / "events")
            process = subprocess.Popen(argv, stdout=log, stderr=errors, env=environment)
            with process, _passing_signals_on(process, state):
                _follow(process, folder, state, invocation, screen)
            log.write((folder / "errors").read_bytes())
    return state

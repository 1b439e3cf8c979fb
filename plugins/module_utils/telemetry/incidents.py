"""Opens and resolves incidents: for a quarantine, for an alert, or as a person says."""

from __future__ import annotations

import time

from ..core.errors import NodeError
from . import events, messages
from .cluster_state import ClusterState
from .events import Event
from .recorder import Recorder


def _about(node: str | None, entry: Event) -> Event:
    if node is not None:
        entry["node"] = node
    return entry


def _opening(cluster: ClusterState, key: str, note: str, at: float | None) -> Event:
    return events.new("incident", at, step="opened", incident=cluster.incidents + 1, key=key, note=note)


def _step(cluster: ClusterState, number: int, step: str, note: str, at: float | None) -> Event:
    return events.new("incident", at, step=step, incident=number, opening=cluster.openings[number]["id"], note=note)


def _open(recorder: Recorder, key: str, note: str, at: float | None, node: str | None) -> None:
    if key not in recorder.cluster.open:
        recorder.record(_about(node, _opening(recorder.cluster, key, note, at)))


def resolve(recorder: Recorder, key: str, at: float | None, node: str | None) -> None:
    for number in list(recorder.cluster.open.get(key, ())):
        recorder.record(_about(node, _step(recorder.cluster, number, "resolved", "", at)))


def follow_quarantine(recorder: Recorder, name: str, at: float | None) -> None:
    """A quarantine opens an incident, which lasts until the node takes work again."""
    node = recorder.cluster.node(name)
    key = events.QUARANTINE_KEY + name
    if node.quarantines:
        _open(recorder, key, f"{name} is quarantined: {node.quarantines[0]['reason']}", at, name)
    elif node.is_in_order:
        resolve(recorder, key, at, name)


def resolve_past_quarantines(recorder: Recorder) -> None:
    """A backup may have an open incident of a node that has returned since."""
    for name, node in recorder.cluster.nodes.items():
        if node.is_in_order:
            resolve(recorder, events.QUARANTINE_KEY + name, None, name)


def alerts(recorder: Recorder, body: object) -> None:
    """Alertmanager's webhook. An alert that fires opens an incident, and its end resolves that."""
    for alert in messages.checked(body, messages.Alerts)["alerts"]:
        labels = alert["labels"]
        key = f"{events.ALERT_KEY}{alert['fingerprint']}"[: events.MAX_TEXT]
        node = labels["instance"][: events.MAX_TEXT] if "instance" in labels else None
        if alert["status"] == "firing":
            summary = alert["annotations"].get("summary", labels["alertname"])
            since = min(events.seconds(alert["startsAt"]), time.time())
            _open(recorder, key, summary[: events.MAX_TEXT], since, node)
        else:
            resolve(recorder, key, None, node)


def note(recorder: Recorder, body: object) -> messages.NoteAnswer:
    """Records a person's step of an incident."""
    cluster = recorder.cluster
    request = messages.checked(body, messages.Note)
    at = request.get("at")
    number = request.get("incident")
    if at is not None and not (events.is_seconds(at) and at <= time.time()):
        raise NodeError("railyard_at: is not a time between 1970 and now. Fix: write it in UTC, or with its zone.")
    if request["step"] == "opened":
        entry = _opening(cluster, f"by hand {cluster.incidents + 1}", request["note"], at)
    elif number is not None and number in cluster.openings:
        entry = _step(cluster, number, request["step"], request["note"], at)
    else:
        raise NodeError(f"railyard_incident: there are {cluster.incidents} incidents. Fix: give the number of one.")
    entry["by"] = request["by"]
    if public := request.get("public"):
        entry["public"] = public
    recorder.record_durably(entry)
    return {"incident": entry["incident"]}

"""Resolves the incidents of alerts whose end the hub was never told of.

Alertmanager tells of an alert's end once, and only if it remembers having told of its start. A restart of Alertmanager,
or a restore of the services host, can lose that message.
"""

from __future__ import annotations

import json
from http.client import HTTPException
from typing import TypedDict
from urllib.request import ProxyHandler, build_opener

from ..core import shapes
from . import events, incidents
from .recorder import Recorder

# A restarted Prometheus waits out each rule's `for` again before it tells of a fault that has lasted.
GRACE_SECONDS = 900
URL = "http://127.0.0.1:9093/api/v2/alerts"
_TIMEOUT_SECONDS = 10


class _Alert(TypedDict):
    fingerprint: str
    labels: dict[str, str]


def firing() -> set[str] | None:
    """The fingerprints of the firing alerts, with the silenced ones, or None if Alertmanager cannot know them."""
    try:
        with build_opener(ProxyHandler({})).open(URL, timeout=_TIMEOUT_SECONDS) as answer:
            alerts = shapes.checked(json.load(answer), list[_Alert])
    except (OSError, HTTPException, ValueError, shapes.ShapeError):
        return None
    hears_prometheus = any(alert["labels"].get("alertname") == "Heartbeat" for alert in alerts)
    return {alert["fingerprint"] for alert in alerts} if hears_prometheus else None


class EndedAlerts:
    def __init__(self) -> None:
        self._missing_since: dict[str, float] = {}  # By the incident's key.

    def look(self, recorder: Recorder, fingerprints: set[str] | None, now: float) -> None:
        """An incident ends at the first look that missed its alert, once every look has missed it for a while."""
        if fingerprints is None:
            self._missing_since = {}
            return
        of_alerts = (key for key in recorder.cluster.open if key.startswith(events.ALERT_KEY))
        missing = [key for key in of_alerts if key.removeprefix(events.ALERT_KEY) not in fingerprints]
        self._missing_since = {key: self._missing_since.get(key, now) for key in missing}
        for key, since in self._missing_since.items():
            if now - since >= GRACE_SECONDS:
                opening = recorder.cluster.openings[recorder.cluster.open[key][0]]
                incidents.resolve(recorder, key, since, opening.get("node"))

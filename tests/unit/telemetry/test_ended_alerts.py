"""Incidents whose alert has ended without the hub being told."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import yaml

from plugins.module_utils.telemetry import ended_alerts, events, history, incidents
from tests.support.helpers import design, files_of
from tests.support.hub_site import OUT, A

HEARTBEAT = {"fingerprint": "599e35ef79700266", "labels": {"alertname": "Heartbeat"}}
DOWN = {"fingerprint": "ed3485f93898d45e", "labels": {"alertname": "DeviceDown", "instance": "leaf"}}
LASTS, IS_OVER = {HEARTBEAT["fingerprint"], DOWN["fingerprint"]}, {HEARTBEAT["fingerprint"]}


@pytest.fixture
def looks(site):
    """Opens incident 1 for an alert. Returns a function that takes one look a minute."""
    alert = DOWN | {"status": "firing", "annotations": {}, "startsAt": events.stamp(site.now)}
    incidents.alerts(site.hub, {"alerts": [alert]})
    ended = ended_alerts.EndedAlerts()

    def look(*answers):
        for answer in answers:
            site.now += 60
            ended.look(site.hub, answer, site.now)

    return look


def resolved():
    ends = (entry for entry in history.read() if entry.get("step") == "resolved")
    return [(entry["incident"], entry["node"], events.seconds(entry["time"])) for entry in ends]


def test_an_incident_ends_once_at_the_first_look_that_missed_its_alert(site, looks):
    looks(LASTS, IS_OVER)
    first_missed = site.now
    looks(*[IS_OVER] * 14)
    assert resolved() == []
    looks(*[IS_OVER] * 10)
    assert resolved() == [(1, "leaf", first_missed)]


@pytest.mark.parametrize("interruption", [LASTS, None])
def test_an_alert_that_is_sent_again_or_an_alertmanager_that_is_away_starts_the_wait_anew(looks, interruption):
    looks(*[IS_OVER] * 15, *[interruption] * 20, *[IS_OVER] * 15)
    assert resolved() == []


def test_the_incidents_of_people_and_of_quarantines_stay_open(site, looks):
    site.note("opened")
    site.state(A, OUT)
    looks(*[IS_OVER] * 20)
    assert sorted(number for numbers in site.hub.cluster.open.values() for number in numbers) == [2, 3]


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (200, json.dumps([HEARTBEAT, DOWN]), LASTS),
        (200, json.dumps([HEARTBEAT]), IS_OVER),
        (200, "[]", None),  # It has just started, or Prometheus is down.
        (200, json.dumps([DOWN]), None),
        (200, '[{"labels": {}}]', None),
        (200, "<html>", None),
        (503, "", None),
    ],
)
def test_only_an_alertmanager_that_hears_prometheus_is_believed(monkeypatch, status, body, expected):
    class Answer(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        monkeypatch.setattr(ended_alerts, "URL", f"http://127.0.0.1:{server.server_port}/")
        Thread(target=server.handle_request).start()
        assert ended_alerts.firing() == expected


def test_the_wait_outlasts_every_critical_rule_by_five_minutes():
    rules = yaml.safe_load(files_of(design(), "t-svc1", "telemetry")["etc/prometheus/alerts.yml"])
    alerts = [rule for group in rules["groups"] for rule in group["rules"] if "alert" in rule]
    waits = [alert["for"] for alert in alerts if alert["labels"]["severity"] == "critical"]
    longest = max(int(wait[:-1]) * {"s": 1, "m": 60, "h": 3600}[wait[-1]] for wait in waits)
    assert longest + 300 <= ended_alerts.GRACE_SECONDS

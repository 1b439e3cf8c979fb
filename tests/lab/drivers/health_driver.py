"""What the health scenario does. It runs in the services host's network namespace, so the loopback is that host's."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.command import railyard

from ..core.common import LAB, services_host
from .driver import eventually, on, play

SERVICES = services_host()


def run(playbook, *options, **keywords):
    return play(playbook, *options, spec=LAB / "health.yml", **keywords)


def by_command(folder, *argv):
    """Runs the `railyard` command in this folder."""
    return railyard(folder, *argv, "-i", LAB / "health.yml")


def prometheus(path, **fields):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:9090/api/v1/{path}?{urlencode(fields)}") as answer:
        return json.load(answer)["data"]


def tell_alertmanager(name, seconds):
    """A critical alert that Prometheus does not know, and that ends after so many seconds."""
    end = datetime.now(UTC) + timedelta(seconds=seconds)
    alert = {"labels": {"alertname": name, "severity": "critical"}, "endsAt": end.isoformat()}
    headers = {"Content-Type": "application/json"}
    request = Request("http://127.0.0.1:9093/api/v2/alerts", json.dumps([alert]).encode(), headers)
    build_opener(ProxyHandler({})).open(request).close()


def series(query):
    return [each["metric"] | {"value": float(each["value"][1])} for each in prometheus("query", query=query)["result"]]


def history(**wanted):
    events = map(json.loads, on(SERVICES, "cat /var/lib/railyard-history/*.jsonl").splitlines())
    return [event for event in events if event.items() >= wanted.items()]


def happened(**wanted):
    def recorded():
        found = history(**wanted)
        assert found
        return found

    return eventually(recorded)


def is_seen(query):
    def seen():
        found = series(query)
        assert found
        return found

    return eventually(seen)

"""The service railyard-hub. It has one port for the devices, and one on the loopback for the services host itself."""

from __future__ import annotations

import json
import os
import signal
import socket
import ssl
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from ..core.errors import NodeError
from . import (
    attacks,
    credentials,
    customer_view,
    ended_alerts,
    hub_client,
    hub_commands,
    hub_metrics,
    incidents,
    messages,
)
from .hub import Hub
from .hub_settings import Device, Settings

Address = tuple[str, int]
Route = Callable[[object], Mapping[str, object] | None]

MAX_BODY_BYTES = 4 << 20
_BACKUP_SECONDS = 3600
_ALERT_SECONDS = 60
_RESTORE_WAIT_SECONDS = 30
_ESTABLISHED = "01"
_TLS_HANDSHAKE = b"\x16"


class ForbiddenError(NodeError):
    """The sender may not do what it asks for."""


def _as_in_proc(address: Address) -> str:
    host = int.from_bytes(socket.inet_aton(address[0]), sys.byteorder)
    return f"{host:08X}:{address[1]:04X}"


def owner_of(client: Address, server: Address) -> int | None:
    """The uid that has opened a connection on this host. A closed socket shows as root's, so it does not count."""
    wanted = [_as_in_proc(client), _as_in_proc(server), _ESTABLISHED]
    with open("/proc/net/tcp", encoding="ascii") as table:
        for line in table:
            fields = line.split()
            if fields[1:4] == wanted and fields[9] != "0":
                return int(fields[7])
    return None


class _Server(ThreadingTCPServer):
    """Serves a bounded number of connections at once, so that no sender can use up the hub's memory."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024
    max_connections = 512
    max_connections_of_one = 512

    def __init__(self, hub: Hub, address: Address, handler: type[BaseHTTPRequestHandler]) -> None:
        super().__init__(address, handler)
        self.hub = hub
        self._free = threading.Semaphore(self.max_connections)
        self._counting = threading.Lock()
        self._open: Counter[str] = Counter()

    def admits(self, _client: Address) -> bool:
        return True

    def verify_request(self, _request: object, client: Any) -> bool:
        with self._counting:
            if not self.admits(client) or self._open[client[0]] >= self.max_connections_of_one:
                return False
            self._open[client[0]] += 1
        self._free.acquire()
        return True

    def process_request_thread(self, request: Any, client: Any) -> None:
        try:
            super().process_request_thread(request, client)
        finally:
            with self._counting:
                self._open[client[0]] -= 1
            self._free.release()

    def handle_error(self, request: Any, client: Any) -> None:
        """A connection that breaks is the sender's to report."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def route(self, body: Mapping[str, object]) -> Route:
        """What answers this request. Raises ForbiddenError if the sender may not make it."""
        raise NotImplementedError

    def answer(self, status: HTTPStatus, text: str) -> None:
        content = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _read_body(self) -> Mapping[str, object]:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 < length <= MAX_BODY_BYTES:
            raise NodeError(f"A request has 1 to {MAX_BODY_BYTES} bytes")
        body = json.loads(self.rfile.read(length))
        if not isinstance(body, dict):
            raise NodeError("A request is a JSON object")
        return body

    def do_POST(self) -> None:
        try:
            body = self._read_body()
            route = self.route(body)
            with self.server.hub.lock:
                text = json.dumps(route(body) or {})
        except ForbiddenError as error:
            self.answer(HTTPStatus.FORBIDDEN, str(error))
        except (NodeError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            self.answer(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            fix = "Fix: make room on the services host."
            self.answer(HTTPStatus.SERVICE_UNAVAILABLE, f"The hub cannot write its history ({error}). {fix}")
        else:
            self.answer(HTTPStatus.OK, text)

    def log_message(self, *_: object) -> None:
        pass


class _DeviceHandler(_Handler):
    server: DeviceServer

    def setup(self) -> None:
        """The handshake happens in the connection's own thread, so that a slow device holds up no other."""
        self.device = self.server.devices[self.client_address[0]]
        self.request.settimeout(self.timeout)
        self.has_tls = self.request.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE
        if self.has_tls:
            self.request = self.server.context_for(self.device).wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self) -> None:
        super().finish()
        if self.has_tls:  # The server closes only the socket that it has accepted.
            self.request.close()

    def _check_credential(self, source: object) -> None:
        """A program that has shown its credential once must always show it."""
        if source not in self.device.sources:
            raise ForbiddenError(f"{self.device.name} has no such source of reports")
        exemption = credentials.exemption(self.device.name, str(source))
        if self.has_tls:
            exemption.unlink(missing_ok=True)
        elif not exemption.exists():
            raise ForbiddenError("This device has no credential for the hub. Fix: run the telemetry playbook.")

    def route(self, body: Mapping[str, object]) -> Route:
        match self.path:
            case "/report":
                self._check_credential(body.get("source"))
                return partial(self.server.hub.report, device=self.device)
            case "/ask":
                self._check_credential("health")
                return partial(self.server.hub.ask, device=self.device)
            case "/window" if self.has_tls and self.device.reports_scheduler:
                hub = self.server.hub
                busy = customer_view.gpus_busy()  # Prometheus is asked before the hub is locked.
                return lambda _: customer_view.of(hub.cluster, hub.settings.devices, busy, time.time())
            case "/attacks" if self.has_tls and self.device.kind == "router":
                return lambda _: messages.Attacks(attacks=attacks.going_on(self.server.hub.cluster, time.time()))
            case "/hello":
                return lambda _: messages.HelloAnswer(known=self.has_tls)
        raise ForbiddenError("A device may only report, and ask the breaker")


class DeviceServer(_Server):
    """Takes the design's addresses, each with that device's own certificate, from a port that only root can use."""

    max_connections_of_one = 8

    def __init__(self, hub: Hub, address: Address) -> None:
        super().__init__(hub, address, _DeviceHandler)
        self.devices = {device.address: device for device in hub.settings.devices}
        self._contexts: dict[str, tuple[tuple[str, int], ssl.SSLContext]] = {}

    def admits(self, client: Address) -> bool:
        return client[0] in self.devices and client[1] in hub_client.PRIVILEGED

    def context_for(self, device: Device) -> ssl.SSLContext:
        """Looks at the files for every connection, so a new or revoked certificate counts at once."""
        certificate = credentials.trusted_device(device.name).read_text()
        former = credentials.former_hub_identity(device.name)
        identity = former if former.exists() else credentials.hub_identity()
        version = (certificate, identity.stat().st_mtime_ns)
        cached = self._contexts.get(device.name)
        if cached is None or cached[0] != version:
            cached = (version, credentials.context(identity, certificate, server_side=True))
            self._contexts[device.name] = cached
        return cached[1]


class _LocalHandler(_Handler):
    server: LocalServer

    def route(self, _body: Mapping[str, object]) -> Route:
        hub = self.server.hub
        uid = owner_of(self.client_address, self.connection.getsockname())
        routes: dict[str, Route] = {}
        if uid == self.server.operator_uid:
            routes |= {path: partial(command, hub) for path, command in hub_commands.BY_PATH.items()}
        if uid == self.server.alertmanager_uid:
            routes["/alerts"] = partial(incidents.alerts, hub)
        if uid is not None and uid == attacks.detector_uid():
            routes["/attack"] = partial(attacks.note, hub)
        if self.path not in routes:
            raise ForbiddenError("The hub takes commands only from root, and alerts only from Alertmanager's account.")
        return routes[self.path]

    def do_GET(self) -> None:
        with self.server.hub.lock:
            text = hub_metrics.at(self.server.hub, self.path)
        self.answer(HTTPStatus.NOT_FOUND if text is None else HTTPStatus.OK, text or "")


class LocalServer(_Server):
    """Gives metrics to anyone on the host. Alertmanager runs under the hub's own account."""

    def __init__(self, hub: Hub, address: Address) -> None:
        super().__init__(hub, address, _LocalHandler)
        self.operator_uid = 0
        self.alertmanager_uid = os.getuid()


def _keep_backing_up(hub: Hub, tried: threading.Event) -> None:
    while True:
        try:
            hub.back_up()
        except (NodeError, OSError) as error:
            print(f"The history was not backed up: {error}", flush=True)
        tried.set()
        time.sleep(_BACKUP_SECONDS)


def _keep_checking_alerts(hub: Hub) -> None:
    ended = ended_alerts.EndedAlerts()
    while True:
        time.sleep(_ALERT_SECONDS)
        firing = ended_alerts.firing()
        with hub.lock, suppress(OSError):  # On a full disk, the next look tries again.
            ended.look(hub, firing, time.time())


def main(settings: Settings) -> None:
    hub = Hub(settings)
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    tried_backup = threading.Event()
    threading.Thread(target=_keep_backing_up, args=(hub, tried_backup), daemon=True).start()
    tried_backup.wait(_RESTORE_WAIT_SECONDS)  # A new services host starts from the backup, unless that hangs.
    for server in (
        DeviceServer(hub, (settings.address, hub_client.PORT)),
        LocalServer(hub, ("127.0.0.1", hub_client.LOCAL_PORT)),
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    threading.Thread(target=_keep_checking_alerts, args=(hub,), daemon=True).start()
    while not stopping.wait(settings.seconds):
        with hub.lock:
            hub.record_liveness()
    hub.lock.acquire()  # For good, so that no line is begun and then cut short.
    hub.record_liveness(stopping=True)


if __name__ == "__main__":
    main(Settings.load(Path(sys.argv[1])))

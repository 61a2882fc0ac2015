"""The project's server, for as long as QA needs it, behind a relay that counts who came."""

import contextlib
import http.client
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from surefoot.base import process, shell
from surefoot.base.errors import Interrupted
from surefoot.base.text import duration, excerpt, printable
from surefoot.config.settings import Qa
from surefoot.workspace.interface import Workspace

_HOST = "127.0.0.1"


class NotServing(Exception):
    def __init__(self, reason: str, log: Path) -> None:
        self.reason, self.output = reason, excerpt(printable(log.read_text(errors="replace")).strip(), 4000)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__((_HOST, 0), socketserver.BaseRequestHandler)
        self._port, self.visits = port, 0
        self.url = f"http://{_HOST}:{self.server_address[1]}"

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        self.visits += 1
        with contextlib.suppress(OSError), socket.create_connection((_HOST, self._port)) as server:
            threading.Thread(target=_copy, args=(request, server), daemon=True).start()
            _copy(server, request)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def serving(config: Qa, workspace: Workspace, log: Path, cancelled: Callable[[], bool]) -> Iterator[Relay]:
    """The command gets a free port as `$PORT`. However this ends, the server and all that it started end too."""
    assert config.server is not None
    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        port = probe.getsockname()[1]
    stop, env = threading.Event(), workspace.environment() | {"PORT": str(port)}
    options = {"cwd": workspace.path, "env": env, "limits": process.Limits(float("inf"), stop.is_set), "stdout": log}
    log.write_bytes(b"")
    server = threading.Thread(target=process.run, args=(shell.argv(config.server),), kwargs=options | {"hunt": True})
    server.start()
    try:
        deadline = time.monotonic() + config.timeout_seconds
        while not _answers(port, config.ready):
            if cancelled():
                raise Interrupted
            if not server.is_alive():
                raise NotServing("the server ended before it answered", log)
            if time.monotonic() > deadline:
                raise NotServing(f"the server did not answer on $PORT within {duration(config.timeout_seconds)}", log)
            time.sleep(0.1)
        with Relay(port) as relay:
            threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield relay
            finally:
                relay.shutdown()
    finally:
        stop.set()
        server.join()


def _answers(port: int, path: str) -> bool:
    with contextlib.closing(http.client.HTTPConnection(_HOST, port, timeout=2)) as connection:
        try:
            connection.request("GET", quote(path, safe="/?&=%"))
            return connection.getresponse().status < 500
        except (OSError, http.client.HTTPException):
            return False

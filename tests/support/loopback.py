"""A JSON service on loopback, which a test can make fail."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

SILENCE, HANG_UP = "silence", "hang up"
"""In place of a reply."""


class Service:
    """A reply is (status, body, headers). One request is served at a time, so a subclass needs no lock."""

    def __init__(self):
        self.requests, self._faults = [], []
        self.lock, self.closed = threading.RLock(), threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, request, reply, times=1, *, after_doing_it=False):
        """`reply` may be a function, which gives None to have the request answered after all."""
        self._faults += [(request, reply, after_doing_it)] * times

    def mend(self):
        self._faults.clear()

    def count(self, request):
        return sum(bool(re.search(request, each)) for each in self.requests)

    def name(self, method, url, fields):
        """What `fail` and `count` match."""
        return f"{method} {url.path}"

    def serve(self, method, url, headers, fields):
        raise NotImplementedError

    def answer(self, method, url, headers, fields):
        with self.lock:
            self.requests.append(request := self.name(method, url, fields))
            if fault := next((each for each in self._faults if re.search(each[0], request)), None):
                self._faults.remove(fault)
            _, reply, is_done = fault or (None, None, True)
            served = self.serve(method, url, headers, fields) if is_done else None
        if reply := (reply() if callable(reply) else reply) or served:
            return reply
        with self.lock:
            return self.serve(method, url, headers, fields)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        fields = json.loads(self._body() or "null")
        reply = self.server.service.answer(self.command, urlsplit(self.path), self.headers, fields)
        if reply == SILENCE:
            self.server.service.closed.wait()
        elif reply != HANG_UP:
            with contextlib.suppress(ConnectionError):
                self._send(*reply)

    def _send(self, status, body, headers):
        kind, data = ("text/plain", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(data.encode())} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data.encode())

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def log_message(self, *args):
        pass

"""Who may use the page: a browser on this machine that was given the link."""

import secrets
from collections.abc import Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def objection(method: str, path: str, headers: Mapping[str, str], port: int, token: str) -> str | None:
    """The token is in the path, since a browser would send a cookie to every other port of this machine too."""
    host, origin = headers.get("host", ""), headers.get("origin")
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return f"this page answers only as 127.0.0.1:{port} or localhost:{port}"
    if origin != f"http://{host}" and (origin is not None or method not in ("GET", "HEAD")):
        return "this request did not come from the page itself"
    if not secrets.compare_digest(path[1:].partition("/")[0].encode(errors="replace"), token.encode()):
        return "this link is not that of the running `surefoot ui`; open the one that it printed"
    return None


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._port, self._token = app, port, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        why = objection(scope["method"], scope["path"], Headers(scope=scope), self._port, self._token)
        await (PlainTextResponse(f"Refused: {why}.\n", 403) if why else self._app)(scope, receive, with_headers)

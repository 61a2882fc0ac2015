"""The server of `surefoot ui`."""

import secrets
import socket
import threading
from collections.abc import Callable

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from surefoot.base.errors import BadInput, Refused, SurefootError, as_expected
from surefoot.base.repository import Repository
from surefoot.operations import answer
from surefoot.web.guard import Guard
from surefoot.web.pages import Pages
from surefoot.web.rendering import static
from surefoot.web.site import HOME

_LOOPBACK = "127.0.0.1"
_TYPES = {"page.css": "text/css", "page.js": "text/javascript", "icon.svg": "image/svg+xml"}


class _Given(msgspec.Struct, forbid_unknown_fields=True):
    question: str
    choice: str
    note: str = ""
    reason: str = ""


def serve(repo: Repository, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` is given the link once it works."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        remedy = "name another with --port, or leave that out to get a free one"
        raise Refused("port-taken", f"cannot listen on port {port}: {error.strerror}", remedy) from error
    with listener:
        # asyncio does this only for its own sockets, and without it a small page waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = Guard(_application(repo, token), port, token)
        config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
        announce(f"http://{_LOOPBACK}:{port}/{token}/")
        uvicorn.Server(config).run([listener])


def _application(repo: Repository, token: str) -> Starlette:
    pages, answering = Pages(repo), threading.Lock()

    def show(request: Request) -> Response:
        name = request.path_params.get("name", HOME)
        if name in _TYPES:
            return Response(static(name), media_type=_TYPES[name])
        page = pages.get(name)
        if request.query_params.get("shown") == page.version:
            return Response(status_code=204)
        return HTMLResponse(page.html, 200 if page.exists else 404)

    def record(given: _Given) -> answer.Recorded:
        with answering:
            if given.question not in (each.id for each in answer.open_questions(repo)):
                raise Refused("no-question", f"the question {given.question} is not open", "it has been settled since")
            return answer.answer(repo, [given.question, given.choice, given.note], given.reason)

    async def take_answer(request: Request) -> Response:
        try:
            given = msgspec.json.decode(await request.body(), type=_Given)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BadInput("bad-answer", f"this is not an answer: {error}", "answer with the page's form") from error
        return JSONResponse(msgspec.to_builtins(await run_in_threadpool(record, given)))

    def refuse(_: Request, failure: Exception) -> Response:
        error = as_expected(failure)
        return JSONResponse({"error": error.as_json()}, 400 if isinstance(error, BadInput) else 409)

    routes = [
        Route(f"/{token}", lambda _: RedirectResponse(f"/{token}/")),
        Route(f"/{token}/", show),
        Route(f"/{token}/answer", take_answer, methods=["POST"]),
        Route(f"/{token}/{{name}}", show),
    ]
    return Starlette(routes=routes, exception_handlers={SurefootError: refuse, OSError: refuse})

"""Serve the page and its actions, to this machine and to the holder of the token only."""

import json
import re
import secrets
import socket
import threading
import webbrowser
from importlib.resources import files
from typing import Any

from freedive.errors import InputError, MissingExtraError, require
from freedive.report.page import render_live
from freedive.workbench.actions import ACTIONS
from freedive.workbench.bench import Bench

HOST = "127.0.0.1"
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # at any port, as through an SSH tunnel
SCRIPTS = "live", "classes", "editor", "start"
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
}


def serve(bench: Bench, port: int, browser: bool) -> None:
    """Print the address, and answer until the process is stopped. Port 0 takes a free one."""
    uvicorn, token, ticket = (
        require("uvicorn", "workbench"),
        secrets.token_urlsafe(24),
        secrets.token_urlsafe(24),
    )
    app = make_app(bench, token, [ticket])
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used ({error}). Give another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    print(f"The workbench is at {address}?token={token}")
    print(
        f"Rules go to {bench.rules.path}, and labels to {bench.gold.path}. Ctrl-C stops it.",
        flush=True,
    )
    if browser:  # other users can read a command's arguments, so it gets a ticket that works once
        threading.Thread(
            target=webbrowser.open, args=[f"{address}?ticket={ticket}"], daemon=True
        ).start()
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).run([listener])


def make_app(bench: Bench, token: str, tickets: list[str]) -> Any:
    """Return the Starlette application."""
    require("starlette", "workbench")
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.routing import Route

    page = render_live(_read("panels.html"), [_read(f"{n}.js") for n in SCRIPTS], _read("live.css"))

    def reply(
        content: str, status: int = 200, kind: str = "application/json", **more: str
    ) -> Response:
        return Response(content.encode(errors="replace"), status, HEADERS | more, kind)

    def is_allowed(request: Request, given: str, wanted: str) -> bool:
        host = request.headers.get("host", "")
        return (
            OWN_HOST.fullmatch(host) is not None
            and request.headers.get("origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(given.encode(), wanted.encode())
        )

    async def show(request: Request) -> Response:
        if tickets and is_allowed(request, request.query_params.get("ticket", ""), tickets[0]):
            tickets.clear()
            return reply("", 303, Location=f"/?token={token}")
        if not is_allowed(request, request.query_params.get("token", ""), token):
            return reply("Open the whole address that freedive printed.", 403, "text/plain")
        return reply(page, kind="text/html")

    async def act(request: Request) -> Response:
        if not is_allowed(request, request.headers.get("x-token", ""), token):
            return reply('{"error": "Open the address that freedive printed."}', 403)
        try:
            name, arguments = request.path_params["name"], await request.json()
            if name == "state":
                return reply(
                    await run_in_threadpool(bench.state, arguments["version"], arguments["fit"])
                )
            return reply(json.dumps(await run_in_threadpool(ACTIONS[name], bench, **arguments)))
        except (InputError, MissingExtraError, OSError) as error:
            return reply(json.dumps({"error": str(error)}))
        except (LookupError, TypeError, ValueError) as error:
            return reply(json.dumps({"error": f"The request was not understood: {error!r}"}), 400)

    return Starlette(routes=[Route("/", show), Route("/{name}", act, methods=["POST"])])


def _read(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")

"""Serving the dashboard on loopback."""

import json
import mimetypes
import secrets
import socket
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from somtum.app import service
from somtum.app.runtime import stores
from somtum.app.runtime.lifecycle import project_by_id
from somtum.app.runtime.resident_model import ResidentModel
from somtum.core.errors import (
    BusyError,
    ConflictError,
    InputError,
    NotFoundError,
    SomtumError,
    StorageError,
)
from somtum.core.project import Project
from somtum.core.records.memory import GLOBAL_ID
from somtum.core.schemas import describe_problems
from somtum.core.text import strings
from somtum.server.web import legacy_routes, routes
from somtum.server.web.auth import Guard
from somtum.server.web.request import Handler, WebCall

_STATIC = Path(__file__).with_name("static")
_USUAL_PORT = 3000
_LARGEST_BODY = 2_000_000
_TOO_LARGE = "That is too large: a memory holds at most 100,000 characters."
_STATUSES = {
    NotFoundError: 404,
    ConflictError: 409,
    BusyError: 503,
    StorageError: 500,
    OSError: 500,
}


def _status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None


def _json(value: object, status: int = 200) -> Response:
    return Response(strings.as_json(value), status, media_type="application/json")


class Dashboard:
    def __init__(self, project: Project, port: int | None) -> None:
        self.project, self.resident = project, ResidentModel(project)
        self.token, self.listener = secrets.token_urlsafe(24), _listen(port)
        self.port = self.listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/?token={self.token}"

    def _answer(self, handler: Handler, request: Request, body: bytes) -> object:
        chosen = request.query_params.get("project") or self.project.id
        is_here = chosen in (self.project.id, GLOBAL_ID)
        if not is_here and chosen not in [store.id for store in stores.all_stores()]:
            raise InputError("There is no such project.")
        opened = service.reading if request.method in ("GET", "HEAD") else service.writing
        project = self.project if is_here else project_by_id(chosen)
        with ExitStack() as stack:
            call = WebCall(
                project=project,
                open_workspace=lambda: stack.enter_context(opened(project)),
                resident=self.resident,
                given={**request.query_params, **request.path_params},
                body=json.loads(body or b"{}"),
                is_global=chosen == GLOBAL_ID,
            )
            return handler(call)

    def _route(self, method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            if int(request.headers.get("content-length", 0)) > _LARGEST_BODY:
                return _json({"error": _TOO_LARGE}, 413)
            try:
                body = await request.body()
                return _json(await run_in_threadpool(self._answer, handler, request, body))
            except ValidationError as error:
                return _json({"error": describe_problems(error)}, 400)
            except (SomtumError, OSError, ValueError) as error:
                return _json({"error": str(error)}, _status_of(error))

        return Route(path, endpoint, methods=[method])

    def _page(self, request: Request) -> Response:
        if request.url.path.startswith("/api/"):
            return _json({"error": "There is no such route."}, 404)
        page = (_STATIC / "index.html").read_text(encoding="utf-8")
        return HTMLResponse(page.replace("{static}", f"/static/{self.token}"))

    def run(self, open_browser: bool) -> None:
        # Windows may have .js registered as plain text, which a browser refuses as a module.
        mimetypes.add_type("text/javascript", ".js")
        served = [
            *(self._route(*route) for route in (*routes.ROUTES, *legacy_routes.ROUTES)),
            Mount(f"/static/{self.token}", StaticFiles(directory=_STATIC)),
            Route("/{anything:path}", self._page),
        ]
        app = Starlette(routes=served, middleware=[Middleware(Guard, self.token, self.port)])
        if open_browser:
            Thread(target=webbrowser.open, args=(self.address,), daemon=True).start()
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
        with suppress(KeyboardInterrupt):
            server.run([self.listener])

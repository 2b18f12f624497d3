"""Letting in only requests that carry the token and come from the dashboard's own address."""

import secrets

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard(BaseHTTPMiddleware):
    """There is no cookie: a browser would send it to every other port on this machine too."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        super().__init__(app)
        self.token = token.encode()
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        if (
            host not in self.hosts
            or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        ):
            return PlainTextResponse("This request comes from another site.", 403)
        offered = (
            request.query_params.get("token", ""),
            request.headers.get("authorization", "").removeprefix("Bearer "),
            # The page's own files have it in their path, so that they can name each other.
            request.url.path.removeprefix("/static/").partition("/")[0],
        )
        if not any(secrets.compare_digest(each.encode(), self.token) for each in offered):
            return PlainTextResponse(
                "Open the address that `somtum serve` printed, with its token.", 401
            )
        return None

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._refusal(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

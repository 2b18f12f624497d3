"""What the agent was given, and why."""

from somtum.app import explanations
from somtum.server.web.request import Call, Handler


def injections(call: Call) -> object:
    """The latest injections, with their candidates."""
    return explanations.latest(call.workspace, 30)


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/injections", injections),
]

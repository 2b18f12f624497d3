"""The routes that the page uses. Each answer is bounded, however large the store."""

from somtum.server.web.request import ROUTES

# Importing a module adds its routes.
from somtum.server.web.routes import (  # noqa: F401
    brief,
    conversations,
    figures,
    forgetting,
    injections,
    journal,
    memory,
    memory_list,
    projects,
    review,
    search,
)

__all__ = ["FOR_SCRIPTS", "ROUTES"]
# These are documented, and keep their shape. The others change with the page.
FOR_SCRIPTS = [route for route in ROUTES if route[1].startswith(("/api/projects", "/api/memories"))]

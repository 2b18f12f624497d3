"""The routes that the page uses. Each answer is bounded, however large the store."""

from somtum.server.web.routes import (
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

_MODULES = (
    projects,
    memory_list,
    memory,
    brief,
    journal,
    search,
    conversations,
    forgetting,
    review,
    injections,
    figures,
)
ROUTES = [route for module in _MODULES for route in module.ROUTES]
# These are documented, and keep their shape. The others change with the page.
FOR_SCRIPTS = [route for route in ROUTES if route[1].startswith(("/api/projects", "/api/memories"))]

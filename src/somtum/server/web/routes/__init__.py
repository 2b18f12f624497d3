"""The routes that the page uses. Each answer is bounded, however large the store."""

from somtum.server.web.routes import (
    conversations,
    figures,
    injections,
    memory,
    memory_list,
    projects,
    review,
)

ROUTES = [
    *projects.ROUTES,
    *memory_list.ROUTES,
    *memory.ROUTES,
    *conversations.ROUTES,
    *review.ROUTES,
    *injections.ROUTES,
    *figures.ROUTES,
]

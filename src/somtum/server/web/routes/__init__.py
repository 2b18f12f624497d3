"""The routes that the page uses. Each answer is bounded, however large the store."""

from somtum.server.web.routes import (
    conversations,
    figures,
    injections,
    journal,
    memory,
    memory_list,
    projects,
    review,
)

ROUTES = [
    *projects.ROUTES,
    *memory_list.ROUTES,
    *memory.ROUTES,
    *journal.ROUTES,
    *conversations.ROUTES,
    *review.ROUTES,
    *injections.ROUTES,
    *figures.ROUTES,
]

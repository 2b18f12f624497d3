"""Telling a user whose data predates the journal, once, that more is kept now."""

import os

from somtum.core import home

MESSAGE = (
    "Somtum now keeps a searchable journal of what is said in your conversations, redacted and on this "
    "machine. `somtum backfill` adds past ones. To turn it off: somtum config set journal.enabled false --global"
)


def post() -> None:
    if not os.path.exists(home.path("journal.announced")):
        home.write(home.path("journal.unannounced"), "")


def take() -> str:
    """The message if it is due, which only one caller ever gets."""
    try:
        os.replace(home.path("journal.unannounced"), home.path("journal.announced"))
    except OSError:
        return ""
    return MESSAGE

"""Writing the stamp by which `connection` knows a database again."""

from somtum.core import home
from somtum.store.connection import STATE, stamp_of
from somtum.store.database import Store


def update(store: Store) -> None:
    state, stamped = store.rows(STATE)[0], stamp_of(store.path)
    is_ours = not stamped or stamped[0] == state[0]
    if any(state[1:]) and state != stamped and is_ours and store.is_same_file():
        renew(store)


def renew(store: Store) -> None:
    home.write(store.path + ".stamp", " ".join(map(str, store.rows(STATE)[0])) + "\n")

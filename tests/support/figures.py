"""A store with known figures, a renamed file, and a log of several projects."""

from somtum.core import home

OLD_ERROR = "2026-03-01T20:30:05.000Z [session_start] ok — ERROR: the disk is full"

# What `add_ledger` comes to.
EXPECTED = {
    "injections": 2,
    "cache_answers": 2,
    "cache_hints": 1,
    "cache_false_hits": 1,
    "gated_reads": 2,
    "tokens_avoided_measured": 900,
    "tokens_avoided_by_gating_estimated": 2_800,
    "tokens_injected_estimated": 150,
    "tokens_spent_measured": 4_000,
    "tokens_net_estimated": -450,
}


def add_event(user, event, tokens, at):
    user.sql(
        "INSERT INTO token_ledger (project_id, event, tokens, created_at) VALUES (?, ?, ?, ?)",
        *(user.id, event, tokens, at),
    )


def add_ledger(user):
    for event, amounts in {
        "injection": (100, 50),
        "cache_hint": (0,),
        "cache_answer": (900, 400),
        "cache_false_hit": (400,),
        "file_gate_denied": (3_000, 2_000),
        "file_gate_summary": (100, 100),
        "file_gate_reread": (2_000,),
        "extraction": (4_000,),
    }.items():
        for tokens in amounts:
            add_event(user, event, tokens, home.now())


def add_renamed_file(user, library):
    """Three memories of cart.py, which was basket.py."""
    user.commit(**{"basket.py": "ITEMS = []\n"})
    library.remember("Baskets expire weekly", files=["basket.py"])
    user.git("mv", "basket.py", "cart.py")
    user.commit()
    library.remember("Carts hold ten items", files=["cart.py"])
    library.remember("The module got a new name", files=["basket.py", "cart.py"])


def add_project(user, path):
    folder = user.home / path
    folder.mkdir(parents=True)
    user.git("init", "-q", "--template=", cwd=folder)
    user.remember(f"Kept in {path}", cwd=folder)
    return folder


def add_to_log(user, line):
    with (user.data / "hook.log").open("a", encoding="utf-8") as log:
        log.write(line + "\n")

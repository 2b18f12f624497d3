"""Conversations that settle things, as lists of what the user and the agent said in turn."""

from datetime import UTC, datetime, timedelta

REFUNDS = (
    "Customers complain that refunds for gift cards vanish. What should refund_order do with them?",
    "I'd send every gift card refund to the customer's bank account.",
    "Finance forbids that. A gift card refund goes back onto the same card, never to a bank.",
    "Understood. What about a card that has expired?",
    "Issue a new card then, valid for 90 days.",
    "Settled: refund_order credits the original gift card, or issues a new one valid for 90 days "
    "if it has expired. Nothing goes to a bank account.",
)
AMENDMENT = (
    "Legal looked at the replacement cards that refund_order issues. 90 days is too short.",
    "Shall I make it 180 days?",
    "A full year, the law requires it.",
    "Changed: a replacement gift card from refund_order is now valid for one year.",
)
ABOUT_REFUNDS = (
    "A gift card refund failed for an expired card. Fix refund_order so that it handles those."
)
LOGGING = (
    "Which library writes our access logs?",
    "structlog writes the access logs, as JSON lines.",
    "And where does the log level come from?",
    "The log level comes from LOG_LEVEL, which structlog reads at import.",
)
THUMBNAILS = (
    "Why are the product thumbnails blurry?",
    "Pillow scales the thumbnails with its nearest-neighbour filter. Lanczos would be sharp.",
)


def talk_through(user, *said, days_ago=10, name=None, **options):
    start = datetime.now(UTC) - timedelta(days=days_ago)
    talk = user.conversation(name or f"talk-{days_ago}", start=start, **options)
    for at, words in enumerate(said):
        (talk.say if at % 2 else talk.ask)(words)
    user.end_turn(talk)
    return talk

"""Five memories: the size that every new store passes through."""

import json

NOTES = [
    (
        "VAT is rounded once, on the total",
        "Rounding each line left the total one satang short.",
        "shop/pricing.py",
    ),
    (
        "Carts live in Redis",
        "They expire after a week, and survive a deploy.",
        "shop/cart_store.py",
    ),
    (
        "Webhook signatures need the raw body",
        "parseWebhookSignature fails on re-serialised JSON.",
        "shop/hooks.py",
    ),
    (
        "ใบกำกับภาษีต้องมีเลขประจำตัวผู้เสียภาษี",
        "กรมสรรพากรกำหนดให้แสดงเลขสิบสามหลักที่หัวเอกสาร",
        "shop/invoice.py",
    ),
    ("修复用户身份验证失败", "令牌过期后没有刷新，导致验证失败。", "shop/auth.py"),
]


def fill(library):
    return [
        library.remember(body, title=title, kind="decision", files=[file])
        for title, body, file in NOTES
    ]


def import_notes(user, count):
    """Listed from "Widget 1" on."""
    notes = [
        {
            "id": f"NOTE{number:022}",
            "kind": "learning",
            "title": f"Widget {number}",
            "body": f"It ships in {'red' if number % 2 else 'blue'}, from shelf s{number}.",
            "created_at": 1_700_000_000_000 - number * 1000,
        }
        for number in range(1, count + 1)
    ]
    user.run("import", user.write("notes.json", json.dumps(notes)))

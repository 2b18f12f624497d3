"""Five memories: the size that every new store passes through."""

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

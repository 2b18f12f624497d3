import unicodedata

import pytest

from somtum.core.text import tokenizer
from somtum.core.text.language import language_of
from somtum.core.text.stemmer import stems

# As stored, and as typed.
SAME_WORDS = [
    ("الْفَاتُورَةُ", "الفاتورة"),
    ("الْفَاتُورَةُ", "فاتوره"),
    ("بالفاتورة", "والفاتورة"),
    ("فاتورتها", "فاتورة"),
    ("للمستخدمين", "مستخدم"),
    ("الإلغاء", "الغاء"),
    ("مستشفى", "مستشفي"),
    ("خطـــأ", "خطا"),
    ("کلید", "كليد"),
    ("٤٠٤", "404"),
    ("חֶשְׁבּוֹנִית", "חשבונית"),
    ("והחשבוניות", "חשבונית"),
    ("המשתמשים", "משתמש"),
    ("Nguyễn", "nguyen"),
    ("kiểm duyệt", "kiem duyet"),
    ("Đặt vé", "dat ve"),
    (unicodedata.normalize("NFD", "đường"), "duong"),
    ("τιμολόγιο", "ΤΙΜΟΛΟΓΙΑ"),
    ("λογαριασμός", "λογαριασμου"),
    ("προβλήματα", "προβλημα"),
    ("Łódź", "lodz"),
    ("København", "kobenhavn"),
    ("Straße", "STRASSE"),
    ("cœur", "coeur"),
    ("Zahlungs\u00addienst", "zahlungsdienst"),
    ("İstanbul", "istanbul"),
    ("ışık", "ISIK"),
    ("счёт", "счета"),
    ("за́мок", "замка"),
    ("ошибками", "ошибок"),
    ("режим", "режимами"),
    ("кэширования", "кэширование"),
    ("рахунків", "рахунок"),
    ("결제가", "결제를"),
    ("값은", "값을"),
    ("결과", "결과를"),
    ("किताबों", "किताब"),
    ("แก้ไขแบบ", "เเก้ไขเเบบ"),
]


@pytest.mark.e2e
def test_a_word_as_typed_finds_the_word_as_stored_and_the_reverse(user, library):
    stored = [library.remember(f"{one} note{at}") for at, (one, _) in enumerate(SAME_WORDS)]
    typed = [library.remember(f"{two} memo{at}") for at, (_, two) in enumerate(SAME_WORDS)]

    def finds(words, memory):
        return memory.id in [each["id"] for each in user.json("search", words)]

    missed = [
        (one, two)
        for (one, two), first, second in zip(SAME_WORDS, stored, typed, strict=True)
        if not (finds(two, first) and finds(one, second))
    ]
    assert missed == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ข้าว", "ข่าว"),
        ("कल", "काल"),
        ("दिन", "दीन"),
        ("かき", "かぎ"),
        ("мой", "мои"),
        ("كتب", "كذب"),
    ],
)
def test_marks_that_make_another_word_are_kept(one, other):
    assert set(stems(tokenizer.words(one)).values()) != set(stems(tokenizer.words(other)).values())


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Why is the cart total wrong?"),
        ("en", "parseWebhookSignature"),
        ("en", "run ls -la in src/de/el.py"),
        ("en", "José's café page is slow"),
        ("en", 'Why does "ใบกำกับภาษี" render wrongly in the PDF?'),
        ("en", ""),
        ("thai", "ทำไมยอดรวมผิด"),
        ("thai", "แก้ parseWebhookSignature ให้หน่อย"),
        ("zh", "修复 parseWebhookSignature"),
        ("ja", "認証の失敗を修正"),
        ("ko", "결제 오류"),
        ("cyrillic", "Почему падает pytest?"),
        ("arabic", "أين نخزن السلة؟"),
        ("es", "¿Dónde guardamos el carrito?"),
        ("es", "por que falla el pago con tarjeta"),
        ("de", "Wo wird der Warenkorb gespeichert?"),
        ("fr", "Pourquoi le panier est vide ?"),
        ("vi", "Giỏ hàng được lưu ở đâu?"),
    ],
)
def test_a_texts_language_is_told(language, text):
    assert language_of(text) == language


@pytest.mark.parametrize("ending", ["ได้ไหม", "ได้มั้ยครับ", "ได้หรือเปล่า คะ"])
def test_a_thai_question_needs_no_question_mark(user, ending):
    rule = "ห้ามแก้ไฟล์ใบกำกับภาษีเด็ดขาด"
    user.end_turn(user.conversation().ask(rule).say("รับทราบ"))
    assert rule in user.prompt(f"แก้ไฟล์ใบกำกับภาษี{ending}")
    assert user.prompt(f"ลบรูปสินค้าเก่า{ending}", session="next") == ""

import base64
import random
import re
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.secrets import TOKEN

from somtum.core.records.turn import bounded
from somtum.core.text.redaction import Redactor, without_password

redact = Redactor()
BODY = "a1B2c3D4" * 5
TOKENS = [
    *(
        start + BODY
        for start in (
            "sk-ant-api03-",
            "sk-proj-",
            "sk_live_",
            "ghp_",
            "github_pat_",
            "glpat-",
            "xoxb-",
            "AIza",
            "npm_",
            "hf_",
        )
    ),
    "AKIA" + "Q7" * 8,
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]


@given(st.sampled_from(TOKENS), st.text(), st.sampled_from(" \n\"'=:(ค"), st.text())
def test_a_token_goes_wherever_it_stands(token, before, boundary, after):
    assert token[-16:] not in redact(f"{before}{boundary}{token} {after}")


@pytest.mark.parametrize(
    "template",
    [
        "postgres://app:{}@db.internal/shop",
        "export DB_PASSWORD={}",
        'client_secret: "{}"',
        '{{"apiKey": "{}"}}',
        "Authorization: Bearer {}",
        "curl -u admin:{} localhost",
        "mysql -u root -p{} shop",
        "the password is {}",
        "รหัสผ่าน: {}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "<private>{}</private>",
        "<private>never closed {}",
    ],
)
def test_a_secret_is_known_by_its_place(template):
    assert "tr0ub4dor" not in redact(template.format("tr0ub4dor-and-3"))


@pytest.mark.parametrize(
    "prose",
    [
        "Send the Bearer token in the header.",
        "Fixed in 9c331066a517cc06ff0550c0334826ca0cfb069e.",
        "The password: field is required here",
        "password = os.environ['DB_PASSWORD']",
        "max_tokens=4096 and task-runner-configuration-file",
        "See https://example.com:8080/a@b",
    ],
)
def test_ordinary_text_is_left_alone(prose):
    assert redact(prose) == prose


@given(
    st.lists(
        st.sampled_from(
            [TOKEN, "password=", "://a:", "@b", "<private>", "</private>", " ", "\n", "x1y2z3", '"']
        )
    )
)
def test_a_token_never_survives_among_other_cues(pieces):
    assert TOKEN not in redact(" ".join(pieces))


def test_a_users_pattern_adds_to_the_built_in_ones(user):
    user.set("privacy.redact_patterns", r'["acme-\\d+"]')
    assert user.json("remember", f"ACME-4471 and {TOKEN}")["title"] == "[REDACTED] and [REDACTED]"


@pytest.mark.parametrize(
    "template",
    [
        *(
            "DB_PASSWORD_STAGING={}",
            'os.environ["API_TOKEN"] = "{}"',
            'password: str = "{}"',
            "Uid=sa;Pwd={};",
            "pw: {}",
        ),
        *(
            "STRIPE_KEY={}",
            "**Password:** `{}`",
            "<password>{}</password>",
            'os.getenv("DB_PASSWORD", "{}")',
            "auth=('me', '{}')",
        ),
        *(
            "CREATE USER app WITH PASSWORD '{}'",
            "docker login -u me -p {}",
            "redis-cli -a {} ping",
            "echo {} | sudo -S ls",
        ),
        *(
            "aws configure set aws_secret_access_key {}",
            "gh secret set CI --body {}",
            "postgres://app:p@ss/{}@db.test/shop",
        ),
        *(
            "https://a.test/c?sv=1&sig={}",
            "Cookie: sessionid={}",
            "login me password {}",
            "รหัสผ่านคือ {}",
            "use this token {}",
        ),
        *(
            "My password for staging is {}",
            'PASSWORD="%{}"',
            "password=*{}",
            "password=Summer(2024){}",
            r'"a\nghp_{0}{0}"',
        ),
    ],
)
def test_a_secret_as_people_really_write_it(template):
    assert "Zq7hunter2xx" not in redact(template.format("Zq7hunter2xx0a1b"))


@pytest.mark.parametrize(
    "code",
    [
        *(
            "fetch(url, {credentials: 'include'})",
            "CACHE_KEY=user_profile",
            "TOKEN_FILE=/run/token.txt",
            "PWD=/home/dev",
        ),
        *(
            "password = settings.db_password",
            "the token parseOAuth2 returns",
            "token = getToken()",
            '["API_TOKEN", "DB_HOST"]',
        ),
        "git clone https://me:$TOKEN@example.com/a.git",
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert redact(code) == code


def cases(name):
    """One on each line. `⏎` is a line break, and `«…»` marks a secret."""
    lines = (Path(__file__).parents[1] / "fixtures" / name).read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_kind_of_secret_goes_and_a_second_pass_changes_nothing(line_end):
    for case in cases("redaction_secrets.txt"):
        result = redact(re.sub("[«»]", "", case).replace("\n", line_end))
        for secret in re.findall("«(.*?)»", case):
            assert secret[:5] not in result, case
            assert secret[-5:] not in result, case
        assert redact(result) == result


def test_what_only_resembles_a_secret_stays():
    texts = cases("redaction_ordinary.txt")
    assert [redact(text) for text in texts] == texts


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Pwd=Zq7(hunter;Encrypt=true", "Pwd=[REDACTED];Encrypt=true"),
        ("İİ ?token=Zq7hunter2&page=2", "İİ ?token=[REDACTED]&page=2"),
        ("user,pw,role\nann,Zq7hunter,dev\nDone", "user,pw,role\nann,[REDACTED],dev\nDone"),
        ("Key<Private> a <private>b</private> c", "Key<Private> a  c"),
        ("a <private>b Key<Private> c</private> d", "a  d"),
        ("a <private>b <private>c</private> d</private> e", "a  e"),
        ("pin<Private>1234</Private> ok", "pin ok"),
        ("pin<private>1234", "pin"),
        ("a <PRIVATE>cut off", "a "),
        ("a `<private>` b `</private>` c", "a `` c"),
    ],
)
def test_only_the_secret_goes(text, kept):
    assert redact(text) == kept


KEY_LINES = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(250)).decode(), 64)
HEADER, FOOTER = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", " ", "\n    ", '\\n" +\n"', "\n# ", "\n+"])
@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *KEY_LINES, FOOTER],
        [HEADER, "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n", *KEY_LINES],
        [HEADER, *KEY_LINES[:2], KEY_LINES[2][:20]],
        [*KEY_LINES, FOOTER],
    ],
    ids=["whole", "encrypted", "end cut off", "start cut off"],
)
def test_a_private_key_goes_even_in_part_and_the_words_around_it_stay(joint, lines):
    result = redact(f"Look:\n{joint.join(lines)}\nWhy is it refused?")
    assert not [line for line in KEY_LINES if line[:8] in result]
    assert result.startswith("Look:\n")
    assert result.endswith("\nWhy is it refused?")


def test_a_certificate_stays():
    text = "\n".join(["-----BEGIN CERTIFICATE-----", *KEY_LINES, "-----END CERTIFICATE-----"])
    assert redact(text) == text


def test_a_users_pattern_leaves_the_mark_alone():
    assert Redactor(["red|x*"])(f"red {TOKEN}") == "[REDACTED] [REDACTED]"


def test_a_memory_about_generics_and_key_headers_is_stored_whole(library):
    text = f"Use Key<Private> for signing. Its file starts with {HEADER} and has mode 600."
    assert library.remember(text).body == text


def test_a_remote_is_shown_without_a_token_in_the_users_place():
    assert without_password(f"git+https://{TOKEN}@git.test/a") == "git+https://***@git.test/a"
    assert without_password("git+ssh://git@git.test/a") == "git+ssh://git@git.test/a"


def test_a_long_prompt_cut_inside_a_key_keeps_the_question_after_it():
    key = "\n".join([HEADER, *KEY_LINES * 20, FOOTER])
    result = redact(bounded(f"{'word ' * 4000}\n{key}\nWhy is it refused?"))
    assert not [line for line in KEY_LINES if line[:8] in result]
    assert result.endswith("\nWhy is it refused?")

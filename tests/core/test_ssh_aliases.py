"""A clone through an ssh alias is the same project as any other clone."""

import pytest

from somtum.core.project import canonical, id_of

CONFIG = """Include conf.d/*
Host work github.work github.com-work github.com.work
    HostName=github.com  # the firm's key
Host github.com
    HostName ssh.github.com
Host git.corp.example
    HostName vpn.corp.example
Host box
    HostName 10.0.0.5
"""


@pytest.mark.parametrize(
    ("host", "real"),
    [
        ("work", "github.com"),
        ("github.work", "github.com"),
        ("github.com.work", "github.com"),
        ("github.com-work", "github.com"),
        ("gitlab.com-unlisted", "gitlab.com"),
        ("lab", "gitlab.com"),
        ("github.com", "github.com"),
        ("git.corp.example", "git.corp.example"),
        ("box", "box"),
    ],
)
def test_an_alias_stands_for_its_host(user, host, real):
    (user.home / ".ssh/conf.d").mkdir(parents=True)
    (user.home / ".ssh/config").write_text(CONFIG)
    (user.home / ".ssh/conf.d/lab").write_text("Host lab\n HostName altssh.gitlab.com\n")
    assert canonical(f"git@{host}:acme/shop.git") == f"https://{real}/acme/shop.git"


def test_a_store_under_the_aliass_id_is_merged_in(user):
    user.git("remote", "set-url", "origin", "git@work:acme/shop.git")
    user.remember("The zanzibar flag gates refunds")
    (user.home / ".ssh").mkdir()
    (user.home / ".ssh/config").write_text(CONFIG)
    assert user.id == id_of("https://github.com/acme/shop.git")
    assert user.titles() == ["The zanzibar flag gates refunds"]
    assert len(user.json("projects")) == 1 and "stay apart" not in str(user.hook("session_start"))

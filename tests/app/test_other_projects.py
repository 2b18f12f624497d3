"""Reaching other projects, which happens only on request."""

import pytest


@pytest.fixture
def other(user):
    user.end_turn(user.conversation().fix_vat())
    (folder := user.project.with_name("blog")).mkdir()
    user.git("init", "-q", cwd=folder)
    user.remember("The feed is cached for an hour", cwd=folder)
    return {"cwd": folder}


def test_nothing_crosses_unasked_and_results_name_their_project(user, other):
    assert user.json("search", "vat", **other) == []
    for flags in (["--all-projects"], ["--project", "shop"]):
        (hit,) = user.json("search", "vat", *flags, **other)
        assert hit["project"] == "shop"
    assert "rounds once" in user.run("show", hit["id"], "--project", "shop", **other).stdout
    assert "[shop] " in user.run("search", "vat", "--all-projects", **other).stdout
    with user.mcp(**other) as server:
        assert server.use("recall", query="vat")["passages"] == []
        (told,) = server.use("recall", query="vat rounding", all_projects=True)["conclusions"]
        assert told["project"] == "shop"
        assert server.use("get", ids=[told["id"]], project="shop")["conclusions"]


def test_a_closed_project_is_not_reached(user, other):
    user.set("search.from_other_projects", "false")
    assert user.json("search", "vat", "--all-projects", **other) == []
    assert "closed" in user.run("search", "vat", "--project", "shop", status=1, **other).stderr
    assert user.json("search", "vat", "--all-projects")


def test_a_mistyped_name_or_flag_is_an_error(user, other):
    assert "blog, shop" in user.run("search", "vat", "--project", "shoop", status=1).stderr
    assert (
        "No such option: --everywhere" in user.run("search", "vat", "--everywhere", status=1).stderr
    )
    user.remember("Push with --force-with-lease alone")
    assert "Push with" in user.run("search", "--", "--force-with-lease").stdout


def test_the_workspace_scope_holds_in_the_projects_beside_this_one(user, other, tmp_path):
    user.use("remember", title="Staging host", body="Staging is called durian", scope="workspace")
    assert user.titles("search", "durian", **other) == ["Staging host"]
    assert "durian" in user.prompt("What is the staging host called?", **other)
    user.git("init", "-q", cwd=tmp_path)
    assert user.titles("search", "durian", cwd=tmp_path) == []

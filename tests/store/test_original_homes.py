"""What the original Somtum stored opens whole."""

import json
import shutil

import pytest
from support import ROOT, original
from support.secrets import TOKEN


@pytest.mark.parametrize("version", [3, 4, 5, 6, 7])
def test_each_schema_is_backed_up_migrated_and_searchable(user, version):
    original.write_store(user.folder / "db.sqlite", user.id, ["Carts live in Redis"], version)

    assert user.titles("search", "redis") == ["Carts live in Redis"]
    assert user.sql("SELECT max(version) FROM schema_migrations") == [(7,)]
    (backup,) = (user.folder / "backups").glob("*.sqlite")
    assert len(original.dump(backup)["schema_migrations"]) == version


@pytest.mark.parametrize("name", ["home-v1", "home-v3"])
def test_real_homes_keep_every_row_and_field(user, shared, name):
    shutil.copytree(shared / "somtum/fixtures" / name, user.data, copy_function=shutil.copyfile)
    before = original.dump(user.folder / "db.sqlite")

    user.run("list")

    after = original.dump(user.folder / "db.sqlite")
    for table, rows in before.items():
        ignored = ("prompt_text", "response") if table == "cache_entries" else ()
        for row, kept in zip(rows, after[table], strict=table != "schema_migrations"):
            assert all(
                kept[key] == value or (key in ignored and "[REDACTED]" in kept[key])
                for key, value in row.items()
            )
    assert len(before["observations"]) == 26


def test_json_output_keeps_the_originals_keys_order_and_values(user, shared):
    fixtures = shared / "somtum/fixtures"
    shutil.copytree(fixtures / "home-v1", user.data, copy_function=shutil.copyfile)
    shown = json.loads((fixtures / "cli-v1/show.json").read_bytes())
    found = json.loads((fixtures / "cli-v1/search-redis-cart.json").read_bytes())
    exported = json.loads((fixtures / "exports-v1/export-with-deleted.json").read_bytes())

    assert {
        key: value for key, value in user.json("show", shown["id"]).items() if key in shown
    } == shown
    ours = user.json("search", "redis", "cart")
    assert list(ours[0]) == list(found[0])
    assert found[0]["id"] in [each["id"] for each in ours[:2]]
    records = {record["id"]: record for record in user.json("export", "--include-deleted")}
    for record in exported:
        assert [pair for pair in records[record["id"]].items() if pair[0] in record] == list(
            record.items()
        )


def test_secrets_in_cached_prompts_are_redacted_in_the_backup_too(user):
    original.write_store(user.folder / "db.sqlite", user.id, [])
    user.sql(
        "INSERT INTO cache_entries (id, prompt_hash, prompt_text, response, model, context_fingerprint,"
        " created_at, last_hit_at) VALUES ('1', 'h', ?1, ?1, 'm', 'f', 1, 1)",
        f"Why is {TOKEN} refused?",
    )
    user.run("list")
    assert user.sql("SELECT prompt_text FROM cache_entries") == [("Why is [REDACTED] refused?",)]
    assert user.holders_of(TOKEN) == []


def test_an_old_install_is_served_from_its_first_prompt(user):
    original.write_store(user.folder / "db.sqlite", user.id, ["Carts live in Redis with a TTL"], 3)
    assert "Carts live in Redis" in user.told(
        "pre_prompt", user_prompt="Why do carts live in Redis?"
    )


def test_what_the_original_writes_after_migration_is_found(user):
    user.remember("Ours")
    original.add_row(user.folder / "db.sqlite", user.id, "Webhooks are idempotent")
    assert user.titles("search", "webhook") == ["Webhooks are idempotent"]


def test_a_later_format_is_refused_and_untouched(user):
    user.remember("Kept")
    user.sql("PRAGMA user_version = 99")
    before = (user.folder / "db.sqlite").read_bytes()

    assert "later version" in user.run("list", status=1).stderr
    assert user.prompt("what was kept?") == ""
    assert (user.folder / "db.sqlite").read_bytes() == before


@pytest.mark.parametrize("version", [3, 4, 5, 6, 7])
def test_a_store_with_rows_in_every_table_keeps_them_all(user, version):
    original.write_full_store(user.folder / "db.sqlite", user.id, version)
    before = original.dump(user.folder / "db.sqlite")
    user.write("cart.py", "CARTS = 'redis'\n")

    assert (
        user.titles() == ["Carts live in Redis"]
        and len(user.json("export", "--include-deleted")) == 3
    )
    after = original.dump(user.folder / "db.sqlite")
    for table, rows in before.items():
        assert [
            {key: kept[key] for key in row} for row, kept in zip(rows, after[table], strict=False)
        ] == rows
    stats = user.json("stats")
    assert (
        stats["cache_hit_rate"],
        stats["net_estimated"],
        stats["breakeven_ratio_estimated"],
    ) == (0.25, 600, 3)
    assert [each["fresh"] for each in user.json("cache", "list")] == [True]
    user.write("cart.py", "CARTS = 'cookies'\n")
    assert [each["fresh"] for each in user.json("cache", "list")] == [False]


@pytest.mark.parametrize("version", [3, 7])
def test_a_whole_home_opens_with_its_settings_global_store_and_exports(user, new_user, version):
    original.write_home(user.data, user.id, version)
    assert user.json("config", "get", "injection.k") == 5
    assert user.titles("list", "--global") == ["Prefer small commits"]
    assert "survive a deploy" in user.prompt("Why do carts live in Redis?")

    other, export = new_user(), ROOT / "tests/fixtures/original-export.json"
    other.run("import", export)
    (then,), (now,) = json.loads(export.read_bytes()), other.json("export")
    assert {key: now[key] for key in then if key != "project_id"} == {
        key: value for key, value in then.items() if key != "project_id"
    }

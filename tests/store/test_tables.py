from somtum.store.tables import TABLES


def test_every_table_has_its_purge_and_merge_rules(user):
    user.remember("Kept")
    names = {name for (name,) in user.sql("SELECT name FROM sqlite_master WHERE type = 'table'")}
    virtual = {
        name
        for (name,) in user.sql("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%'")
    }
    shadows = {
        f"{name}_{part}"
        for name in virtual
        for part in ("data", "idx", "content", "docsize", "config")
    }

    assert names - shadows - {"sqlite_sequence"} == {table.name for table in TABLES}
    assert virtual == {table.name for table in TABLES if table.compaction}

import pytest

from somtum.store.integrity import has_wal_reset_bug


@pytest.mark.e2e
def test_doctor_puts_a_restored_backup_back_in_wal_mode(user):
    def check(*flags):
        report = user.json("doctor", *flags, status=None)
        return next(each for each in report["checks"] if each["name"] == "sqlite")

    user.remember("Carts live in Redis")
    user.settle()
    assert user.sql("PRAGMA journal_mode = DELETE")[0][0] == "delete"
    assert "not in WAL mode" in check()["detail"]
    assert check("--fix")["ok"] and user.sql("PRAGMA journal_mode")[0][0] == "wal"


@pytest.mark.parametrize("fixed", [(3, 44, 6), (3, 50, 7), (3, 51, 3)])
def test_which_versions_have_the_race(fixed):
    assert not has_wal_reset_bug(fixed) and has_wal_reset_bug((*fixed[:2], fixed[2] - 1))
    assert has_wal_reset_bug((3, 45, 9)) and not has_wal_reset_bug((3, 52, 0))

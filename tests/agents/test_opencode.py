"""What is particular to OpenCode. The contract's tests cover the rest."""

from support.agents import ANSWER, ASK, ERROR
from support.opencode import call, run_opencode, shell

QUESTION = "Is VAT rounded per line in the cart?"


def init(user, *flags, **options):
    return user.run("init", "-y", "--agent", "opencode", *flags, **options)


def test_the_real_client_carries_a_fix_to_a_prompt_a_file_and_an_error(user, opencode_program):
    file = str(user.write("shop/pricing.py", "total = per_line()\n"))
    user.write("check.sh", f"grep -q round_once shop/pricing.py || {{ echo '{ERROR}'; exit 1; }}")
    user.commit()
    init(user)
    edit = call("edit", filePath=file, oldString="per_line", newString="round_once")
    check, missing = shell("sh check.sh"), call("read", filePath=file + "c")
    run_opencode(opencode_program, user, ASK, check, missing, edit, check, ANSWER)
    (memory,) = user.json("export")
    assert (memory["kind"], memory["files"]) == ("bugfix", ["shop/pricing.py"])
    assert user.passages("VAT") and user.git("status", "--porcelain") == "M shop/pricing.py"

    run = run_opencode(opencode_program, user, QUESTION, call("somtum_recall", query="VAT"), "No.")
    assert "rounds once" in run.sent(0)
    assert "rounds once" in run.requests[1]["messages"][-1]["content"]
    for step in (call("read", filePath=file), shell(f"echo '{ERROR}'; false")):
        run = run_opencode(opencode_program, user, "hello", step, "Hello.")
        assert "rounds once" in run.requests[1]["messages"][-1]["content"]
    assert "ERROR" not in user.log()

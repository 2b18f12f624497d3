"""`somtum cache`."""

from somtum.app import cache
from somtum.cli import output
from somtum.cli.app import AsJson, Yes, command, group, reading, writing
from somtum.core.text import strings

commands = group("cache", "See or empty the prompt cache.", "cache list", no_args_is_help=True)


@command("list", "cache list", group=commands)
def list_answers(as_json: AsJson = False) -> None:
    """List the cached answers, and whether they are fresh."""
    with reading() as workspace:
        found = cache.entries(workspace)
    if as_json:
        output.as_json(
            [
                {
                    "id": answer.id,
                    "prompt": answer.prompt_text,
                    "files": answer.files_touched,
                    "fresh": is_fresh,
                    "hit_count": answer.hit_count,
                    "created_at": answer.created_at,
                }
                for answer, is_fresh in found
            ]
        )
    elif found:
        rows = (
            (
                output.shown_id(answer.id),
                str(answer.hit_count),
                "fresh" if is_fresh else "stale",
                answer.prompt_text,
            )
            for answer, is_fresh in found
        )
        output.table(("id", "hits", "state", "prompt"), rows, wide="prompt")
    else:
        output.note(
            "The cache is empty. It keeps answers to self-contained questions that changed nothing."
        )


@command("clear", "cache clear", group=commands)
def clear(_yes: Yes = False, as_json: AsJson = False) -> None:
    """Remove every cached answer of this project."""
    with writing() as workspace:
        count = cache.clear(workspace)
    output.result(as_json, {"cleared": count}, f"Removed {strings.count(count, 'cached answer')}.")

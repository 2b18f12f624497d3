"""What the demo prints."""

from somtum.cli import output, past_work, search
from somtum.cli.demo.runner import SEARCHED, Demo


def show(demo: Demo) -> None:
    output.say("A conversation took place. Somtum remembered:\n", bold=True)
    for memory in demo.memories:
        output.say(f"  [{memory.kind}] {memory.title}")

    output.say("\nThe journal keeps the words behind those notes:", bold=True)
    output.say(f"\n$ somtum search --journal {SEARCHED}", "cyan")
    search.show_passages(demo.passages)
    output.say("\n$ somtum timeline", "cyan")
    past_work.show_days(demo.timeline)
    output.say("\n$ somtum work", "cyan")
    past_work.show_open_work(demo.open_work)

    for prompt, context in demo.injections.items():
        output.say(f"\nIn a new conversation, you type: {prompt}", bold=True)
        output.say(f"The model is given:\n{context}" if context else "The model is given nothing.")
    output.say("\nNothing was kept. To begin in your own project: somtum init")

from support.conversation import Conversation

from somtum.agents.claude_code import paths
from somtum.agents.claude_code.discovery import TRANSCRIPTS
from somtum.core.project import locate


def test_projects_whose_cut_names_agree_each_find_their_own_transcripts(user):
    talks = {}
    for name in ("one", "two"):
        folder = user.home / ("deep" * 50) / name
        folder.mkdir(parents=True)
        cut = f"{paths.slug(str(folder))[:200]}-hash{name}"
        talks[folder] = Conversation(user.home / ".claude/projects" / cut / "talk.jsonl", folder)
        talks[folder].ask("Why is the flag needed?").say("It gates the feature.")
    for folder, talk in talks.items():
        project = locate(str(folder))
        assert TRANSCRIPTS.recent(project, "") == [str(talk.path)]
        assert list(TRANSCRIPTS.of_project(project)) == [str(talk.path)]

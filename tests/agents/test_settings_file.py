import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from somtum.agents import hook_entries, json_text
from somtum.agents.hook_entries import HookSpec
from somtum.agents.settings_file import SettingsFile
from somtum.core.errors import SettingsError

STOP = HookSpec("Stop", "post_session")


@pytest.mark.parametrize(
    "original",
    [
        None,
        "",
        "{}",
        "{ }\n",
        "{\n}\n",
        "// Only a comment",
        "{\n  // Nothing yet\n}",
        '{"a":1,"list":[1, 2.50, "\\u0e01"]}',
        '\ufeff{\r\n\t"url": "https://x/*y*/" // why, though\r\n}\r\n',
        '/* head */ {"hooks": {}, "z": 1e3 /* , */ } // foot',
        '{"hooks": null}',
        '{"hooks": {"Stop": [], "Other": []}}',
        '{\n "hooks": {\n  "Stop": [\n   {"hooks": [{"command": "x"}]} // mine\n  ]\n }\n}',
    ],
)
def test_adding_and_removing_gives_the_same_bytes_back(user, original):
    path = user.home / "client/settings.json"
    if original is not None:
        path.parent.mkdir()
        path.write_bytes(original.encode())

    file = SettingsFile(str(path), comments=True)
    hook_entries.put(file, [(STOP, STOP.as_command())])
    assert file.save()
    saved = SettingsFile(str(path), comments=True)
    assert saved.values == file.values and len(hook_entries.ours(saved.values)) == 1

    hook_entries.remove(saved)
    assert saved.save()
    assert not path.parent.exists() if original is None else path.read_bytes() == original.encode()


def test_what_the_user_added_to_a_file_that_somtum_made_stays(user):
    path = user.home / "settings.json"
    file = SettingsFile(str(path), comments=True)
    file.values["ours"] = 1
    file.save()
    path.write_text(path.read_text() + "// My note\n")

    file = SettingsFile(str(path), comments=True)
    file.values.clear()
    file.save()
    assert path.read_text() == "{}\n// My note\n"


@pytest.mark.parametrize("content", ['{"a": 1 /* open', "[] // list", '{"a": 1,}'])
def test_a_broken_file_with_comments_is_named(user, content):
    with pytest.raises(SettingsError, match=r"broken\.json"):
        SettingsFile(str(user.write("broken.json", content)), comments=True)


def test_several_members_after_a_line_comment_go_without_a_trace():
    text = '{\n "a": 1 // mine\n}'
    assert json_text.edited(json_text.edited(text, {"a": 1, "b": 2, "c": 3}), {"a": 1}) == text


KEYS = st.sampled_from(["a", "b", "c", "//", 'ก"'])
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@given(OBJECTS, OBJECTS, st.sampled_from(["", " ", "\n", " // a, b\n", "/* ] */"]))
def test_any_change_gives_the_wanted_values(old, new, gap):
    text = json.dumps(old, indent=0).replace("\n", gap)
    assert json.loads(json_text.without_comments(json_text.edited(text, new))) == new

"""The quick way to find cues, which a long run switches to, finds what the plain way finds."""

import pytest
from support import ROOT

from somtum.core.text import redaction
from somtum.core.text.redaction import cues, mentions, names, places

ALL = {*names.CUES, *places.CUED, *mentions.CUES}


@pytest.fixture
def finder(monkeypatch):
    monkeypatch.setattr(redaction, "_SEARCHED_PLAINLY", -1)
    monkeypatch.setattr(cues, "_MOST_KEPT", 100)
    return redaction._CueFinder()


@pytest.mark.parametrize("around", ["{}", "a{}b", "x {}\ny", "é" * 40 + "{}"])
def test_every_cue_is_found_wherever_it_stands(finder, around):
    for cue in ALL:
        assert cue in finder.cues_in(around.format(cue))


@pytest.mark.parametrize("name", ["ordinary", "secrets"])
def test_it_finds_just_the_cues_that_a_text_holds(finder, name):
    samples = (ROOT / "tests" / "fixtures" / f"redaction_{name}.txt").read_text(encoding="utf-8")
    for line in samples.lower().splitlines():
        assert finder.cues_in(line) == {cue for cue in ALL if cue in line}

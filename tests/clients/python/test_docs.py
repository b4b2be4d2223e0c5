import doctest
import re

from example_runs import ROOT

import spanwide as sw

MANUAL = (ROOT / "docs/python.md").read_text()


def test_the_transcripts_are_true():
    transcripts = re.findall(r"```pycon\n(.*?)```", MANUAL, re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(transcripts), {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert failed == 0 and attempted > 0


def test_the_manual_names_everything():
    assert [name for name in sw.__all__ if not re.search(rf"[`.]{name}\b", MANUAL)] == []

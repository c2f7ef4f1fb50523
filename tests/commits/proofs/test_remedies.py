"""Doing what a finding's remedy says gives a system that builds with no finding."""

import ast
import inspect
import linecache
import re
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.commits.proofs.remedies import CASES
from trax_sm.analysis.findings import Finding
from trax_sm.commits import proofs
from trax_sm.commits.builder import lower
from trax_sm.commits.proofs import solving

FIXES = [(name, words) for name, case in CASES.items() for words in case.fixes]


def findings_of(source):
    file, names = f"<remedy {hash(source)}>", {"__name__": __name__}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), names)
    return proofs.prove(lower(names["system"])).findings


@cache
def broken(name):
    """The finding of a case before any fix, and the file and line of each `Finding` call made."""
    places, make = set(), Finding.__init__

    def noting(*arguments, **options):
        caller = inspect.currentframe().f_back
        places.add((Path(caller.f_code.co_filename).name, caller.f_lineno))
        make(*arguments, **options)

    with patch.object(Finding, "__init__", noting):
        found = findings_of(CASES[name].source())
    return next(each for each in found if each.check == CASES[name].check), places


@pytest.mark.parametrize(("name", "words"), FIXES)
def test_a_remedy_works(name, words):
    assert words in broken(name)[0].remedy
    found = findings_of(CASES[name].source(CASES[name].fixes[words]))
    assert not found, "\n".join(map(str, found))


def test_every_sentence_of_every_remedy_is_tried():
    for name in CASES:
        for sentence in re.split(r"(?<=\.) (?=[A-Z])", broken(name)[0].remedy):
            assert any(words in sentence for words in CASES[name].fixes), name


def test_every_finding_has_a_case():
    written = {
        (file.name, node.lineno)
        for file in Path(proofs.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Finding"
    }
    assert written <= {place for name in CASES for place in broken(name)[1]}


def test_after_commit_gets_a_rule_past_the_solvers_limit():
    """The limit is lowered here, so that two small siblings are too much for it."""
    rules = (
        "when(Pay)(enter)\nwhen(Pay)(lambda pay: flag(pay.other))\n"
        "@when(Entry, TIMING)\ndef mark(entry): entry.account.flag = True"
    )
    case = CASES["two rules write"]._replace(rules=rules)
    with patch.object(solving, "_STEPS", 1):
        [found, *_] = findings_of(case.source([("TIMING", "None")]))
    assert "after_commit=True takes a rule" in found.remedy
    assert not findings_of(case.source([("TIMING", "after_commit=True")]))

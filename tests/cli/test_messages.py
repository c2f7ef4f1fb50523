"""From a machine's text to its catalogues, and from those to the files that a browser reads."""

import json
import runpy
from pathlib import Path

import pytest

SOURCE = """
from typing import Annotated
from pydantic import Field
from trax_sm import MachineBuilder, MaxWords, Messages, State, Trigger

class Open(State): ...
class Close(Trigger): ...
class Ask(Trigger):
    why: Annotated[str, MaxWords(2), Messages(maxWords=("One word.", "{limit} words."))] = Field(
        title="Why?", description="100% true"
    )

flow = MachineBuilder("ask", initial=Open(), translations="locale")
flow.on(Open, Ask).when(lambda _, ask: ask.why != "no", "Say more.").to(Open)
flow.on(Open, Close).server_only().when(lambda _, __: False, "The score is low.").to(Open)
ask = flow.build()
"""
WELSH = Path("locale/cy/LC_MESSAGES/ask.po")


@pytest.fixture(autouse=True)
def started(trax):
    Path("ask.py").write_text(SOURCE)
    return trax("messages", "ask.py", "--add", "cy")


def translate(source, translation):
    text = WELSH.read_text("utf-8")
    entry = f'msgid "{source}"\nmsgstr "'
    assert entry in text
    WELSH.write_text(text.replace(entry, entry + translation), "utf-8")


def built():
    return runpy.run_path(str(Path("ask.py").absolute()))["ask"]


def field_in_welsh():
    return built().describe("Ask", "cy").fields[0]


def test_what_is_missing_is_listed_with_its_place(started, trax):
    assert "ask, cy: 6 texts, 6 not translated." in started.out
    assert "Hint of Ask.why: 100% true" in started.out
    translate("Why?", "Pam?")
    before = WELSH.read_bytes()
    checked = trax("messages", "ask.py", "--check")
    assert (checked.code, "5 not translated" in checked.out) == (1, True)
    assert WELSH.read_bytes() == before
    assert (field_in_welsh().label, field_in_welsh().hint) == ("Pam?", "100% true")


def test_a_second_run_writes_nothing(trax):
    assert "Wrote" not in trax("messages", "ask.py").out


def test_a_language_that_we_do_not_ship_gets_our_messages_too(trax):
    assert trax("messages", "ask.py", "--add", "pt-BR").code == 0
    assert 'msgid "Enter an answer."' in Path("locale/pt_BR/LC_MESSAGES/ask.po").read_text("utf-8")
    assert 'msgid "Enter an answer."' not in WELSH.read_text("utf-8")
    assert built().locales == ["en", "cy", "pt-BR"]


def test_an_own_plural_has_the_forms_of_the_language():
    text = WELSH.read_text("utf-8")
    for at in range(6):
        text = text.replace(f'msgstr[{at}] ""', f'msgstr[{at}] "Ffurf {at}: {{limit}}"')
    WELSH.write_text(text, "utf-8")
    assert built().parse_form("Ask", {"why": "a b c"}, "cy").message == "Ffurf 2: 2"


def test_a_translation_is_kept_while_its_text_is_away(trax):
    translate("Why?", "Pam?")
    for source, is_in_use in [(SOURCE.replace("Why?", "What for?"), False), (SOURCE, True)]:
        Path("again.py").write_text(source)
        assert trax("messages", "again.py").code == 0
        assert ('#~ msgstr "Pam?"' not in WELSH.read_text("utf-8")) == is_in_use
        Path("again.py").unlink()
    assert field_in_welsh().label == "Pam?"


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one():
    translate("Why?", "Pam, Siân?")
    WELSH.write_bytes(b"\xef\xbb\xbf" + WELSH.read_bytes().replace(b"\n", b"\r\n"))
    assert field_in_welsh().label == "Pam, Siân?"


def test_a_fuzzy_translation_is_not_shown():
    translate("Why?", "Pam?")
    WELSH.write_text(WELSH.read_text("utf-8").replace('msgid "Why?"', '#, fuzzy\nmsgid "Why?"'))
    assert field_in_welsh().label == "Why?"


@pytest.mark.parametrize(
    ("translation", "problem"),
    [("Pam {enw}?", "has {enw}, which its source text does not"), ('"\nPam', "not a gettext")],
)
def test_a_broken_catalogue_is_named_with_its_line(trax, translation, problem):
    translate("Why?", translation)
    Path("again.py").write_text(SOURCE)
    refused = trax("export", "again.py")
    assert (refused.code, problem in refused.text, "ask.po:" in refused.text) == (1, True, True)


def test_an_unknown_locale_is_refused(trax):
    assert "'welsh' is not a known locale" in trax("messages", "ask.py", "--add", "welsh").text


def test_export_writes_a_file_for_each_locale_with_no_message_of_the_server(trax):
    translate("Say more.", "Dywedwch fwy.")
    translate("The score is low.", "Mae'r sgôr yn isel.")
    Path("again.py").write_text(SOURCE)
    assert trax("export", "again.py").code == 0
    messages = json.loads(Path("machines/ask/locales/cy.json").read_text("utf-8"))["messages"]
    assert messages["Say more."] == "Dywedwch fwy."
    assert not messages.keys() & {"The score is low.", "Start now"}


def test_export_removes_the_file_of_a_catalogue_that_is_gone(trax):
    assert trax("export", "ask.py").code == 0
    folder = Path("machines/ask/locales")
    (folder / "mine.json").write_text("{}")
    WELSH.unlink()
    Path("again.py").write_text(SOURCE)
    assert trax("export", "again.py").code == 0
    assert [path.name for path in folder.iterdir()] == ["mine.json"]


def test_new_words_need_no_new_version_and_change_no_golden(trax):
    def exported():
        ir = json.loads(Path("machines/ask/ask.ir.json").read_text("utf-8"))
        return ir["schemaHash"], Path("machines/ask/differential.json").read_bytes()

    assert trax("export", "ask.py").code == 0
    before = exported()
    translate("Why?", "Pam?")
    Path("again.py").write_text(SOURCE.replace("true", "honest").replace("Say more", "Go on"))
    assert trax("export", "again.py").code == 0
    assert exported() == before

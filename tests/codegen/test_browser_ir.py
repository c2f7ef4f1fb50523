"""Nothing that only the server needs may reach a file that a browser is given."""

import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from trax_sm import Labels, MachineBuilder, Messages, State, Trigger, invariant
from trax_sm.cli.machine_export import plan_machine
from trax_sm.pages.script import machine_files


class Open(State): ...


class Note(BaseModel):
    text: str = Field(title="Public title")


class Ask(Trigger):
    note: Note


class SecretModel(BaseModel):
    secret_field: int = Field(default=1, title="Secret title", description="Secret hint")

    @invariant("Secret invariant")
    def is_high(self) -> bool:
        return self.secret_field != len("secret constant")


class Score(Trigger):
    note: Note
    inner: SecretModel
    band: Annotated[Literal["secret_a", "secret_b"], Labels({"secret_a": "Secret label"})]
    code: Annotated[str, Field(pattern="secret"), Messages(pattern="Secret message")] = "secret"


class SecretRequest(BaseModel):
    secret_account: str = Field(title="Secret request")


class Refund(Trigger): ...


CATALOGUE = """\
msgid "Public title"
msgstr "Public translation"

msgid "Secret title"
msgstr "Secret translation"

msgid "Secret guard"
msgstr "Secret translation"

msgctxt "Secret title"
msgid "Yes"
msgstr "Secret context"
"""


@pytest.fixture
def machine(tmp_path):
    for language in ("en", "cy"):  # The source language's own catalogue goes into the IR.
        folder = tmp_path / language / "LC_MESSAGES"
        folder.mkdir(parents=True)
        (folder / "loan.po").write_text(CATALOGUE)
    flow = MachineBuilder("loan", initial=Open(), translations=tmp_path)
    flow.on(Open, Ask).to(Open)
    flow.on(Open, Score).server_only().when(lambda _, s: s.code != "x", "Secret guard").to(Open)
    flow.on(Open, Refund).server_only().effect("refund", SecretRequest).to(Open)
    flow.samples((Score, {"code": "secret sample"}))
    return flow.build()


def test_exported_files_hold_nothing_of_server_only_triggers(machine, tmp_path):
    whole = json.dumps(machine.ir)
    plan = plan_machine(machine, tmp_path / "server", tmp_path / "web", with_runtime=False)
    texts = [file.text for file in plan.outputs if tmp_path / "web" in file.path.parents]
    assert len(texts) == 2
    for text in texts:
        assert "Public translation" in text
        assert "secret" not in text.lower()
    assert "Secret translation" in whole
    assert json.dumps(machine.ir) == whole


def test_the_files_of_pages_hold_nothing_of_server_only_triggers(machine):
    texts = [file.content.decode() for file in machine_files(machine)]
    assert len(texts) == 2
    for text in texts:
        assert "Public translation" in text
        assert "secret" not in text.lower()

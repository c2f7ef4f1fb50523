from pydantic import Field

from trax_sm import MachineBuilder, State, Trigger


class Start(State): ...


class Count(Trigger):
    rows: list[int] = Field(title="Rows")
    either: list[int] | str = Field(title="Either")


def test_only_a_plain_lists_rows_take_its_title_as_in_the_browser():
    flow = MachineBuilder("m", initial=Start())
    flow.on(Start, Count).to(Start)
    machine = flow.build()
    refused = machine.advance(machine.initial(), "Count", {"rows": ["x"], "either": ["x"]})
    messages = [issue.message for issue in refused.issues]
    assert messages == ["Rows: Enter a whole number.", "Enter a whole number."]

"""What a program passes in is read as plain data, and what it gets back is its own."""

from enum import StrEnum

import pytest

from trax_sm import Snapshot

CLUB = {"name": "A", "kind": "club"}


def test_an_input_may_have_the_members_of_an_enum_as_keys(build):
    fund, keys = build(), StrEnum("Keys", "name kind")
    result = fund.advance(fund.initial(), "organisation", {keys.name: "A", keys.kind: "club"})
    assert {type(key) for key in result.snapshot.context["organisation"]} == {str}


def test_a_subclass_of_dict_is_read_as_it_shows_itself(build):
    class WithoutNote(dict):
        def items(self):
            return [pair for pair in super().items() if pair[0] != "note"]

    fund = build()
    result = fund.advance(fund.initial(), "organisation", WithoutNote(CLUB, note="Hidden"))
    assert result.snapshot.context["organisation"]["note"] is None


def test_changing_a_forms_boxes_leaves_its_defaults_alone(build):
    fund = build({"note: str | None = None": "note: JsonValue = [1]"})
    fund.format_form("organisation")["note"].append(2)
    result = fund.advance(fund.initial(), "organisation", CLUB)
    assert result.snapshot.context["organisation"]["note"] == [1]


def test_a_page_that_a_context_lacks_is_unanswered(build):
    fund = build()
    assert fund.progress(Snapshot("fund", 1, "Applying", {"organisation": CLUB})).next == "costs"
    with pytest.raises(ValueError, match="logic failed"):  # A condition reads this one.
        fund.progress(Snapshot("fund", 1, "Applying", {}))

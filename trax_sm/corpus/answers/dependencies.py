"""Which fields of a journey bear on an expression, and what the journey requires of those fields.

A question about one page then involves a handful of others, however long the journey is.
"""

from collections.abc import Iterable

from trax_sm.ir.document import Document, PageIr
from trax_sm.ir.expressions import Expression, fields_read
from trax_sm.ir.journeys import conditions_of, pages_of
from trax_sm.ir.schemas import fields_of


class Dependencies:
    """The fields and the pages of the journey in one state.

    `on_path` gives, for each page, the expression that is true when the page is on the path.
    """

    def __init__(self, document: Document, state: str) -> None:
        self.fields = fields_of(document["states"][state])
        self.pages: dict[str, PageIr] = {}
        self.on_path: dict[str, Expression] = {}
        for section, page in pages_of(document, state):
            self.pages[page["name"]] = page
            self.on_path[page["name"]] = conjunction(conditions_of(section, page))
        others = [name for name in self.fields if name not in self.pages]
        self._positions = {name: at for at, name in enumerate([*others, *self.pages])}

    def checks(self, page: str) -> list[Expression]:
        """The test of each of a page's checks."""
        return [check["test"] for check in self.pages[page].get("checks", ())]

    def fields_behind(self, rules: Iterable[Expression]) -> list[str]:
        """The fields that the expressions read, and those that decide these in turn.

        A page is decided by what its condition and its checks read, and a derived field by what its
        formula reads. The result is in declared order, and leaves out the derived fields
        themselves.
        """
        found: set[str] = set()
        waiting = [(rule, "context") for rule in rules]
        while waiting:
            read = fields_read(*waiting.pop())
            new = set(self.fields if read is None else read).intersection(self.fields) - found
            found |= new
            for name in new:
                if name in self.pages:
                    waiting += [
                        (rule, "context") for rule in (self.on_path[name], *self.checks(name))
                    ]
                elif "derived" in self.fields[name]:
                    waiting.append((self.fields[name]["derived"], "self"))
        given = (name for name in found if "derived" not in self.fields[name])
        return sorted(given, key=self._positions.__getitem__)

    def is_settled(self, page: str, checks: Iterable[Expression] | None = None) -> Expression:
        """The test that a page is as it must be in a complete journey.

        On the path, it is answered and passes its checks, or `checks` if those are given. Off the
        path, it is unanswered.
        """
        answer = ["get", ["var", "context"], page]
        passes = [
            "let",
            "input",
            answer,
            conjunction(self.checks(page) if checks is None else checks),
        ]
        return [
            "if",
            self.on_path[page],
            ["and", ["ne", answer, None], passes],
            ["eq", answer, None],
        ]

    def is_pruned(self, page: str) -> Expression:
        """The test that a page is as in any snapshot: answered only if it is on the path."""
        return ["or", ["eq", ["get", ["var", "context"], page], None], self.on_path[page]]


def conjunction(tests: Iterable[Expression]) -> Expression:
    """The expression that is true when all of the tests are."""
    listed = list(tests)
    return ["and", *listed] if len(listed) > 1 else next(iter(listed), True)

"""Random pydantic models, each with a way to make inputs that are valid or nearly so.

The inputs keep clear of the differences that docs/authoring.md lists: there is no 2.0 for an int,
no digit of another script, and no second spelling of a date, a UUID or an email's domain.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from enum import Enum, IntEnum
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID

import pydantic
from pydantic import ConfigDict, Field, StringConstraints, create_model, validate_email
from pydantic.alias_generators import to_camel

from trax_sm import MaxWords, Money, PhoneNumber


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Level(IntEnum):
    LOW = 2
    HIGH = 3


class Kind(NamedTuple):
    annotation: Any
    value: Callable[[], Any]


LETTERS = [*"aaabAB1_-. ", " ", "é", "e\u0301", "Σ", "名", "😀", "\n", "\r", "\xa0", "\ufeff"]
ATOMS = r"""a b A . \w \w \W \s \S \d [a-z] [\w-] [-\w] [^\s] [\s\S] [^\W\d_] [\W_] [^\S\n] [^\W\S]
[\w^] [.] \. (a|\w\s) (?:\S+\s*)""".split()  # noqa: SIM905
MAILBOXES = [
    *("ann", "Ann.Lee", "o'brien", "ann+tag", "a_b-c", "zoë", "zoe\u0308", "名前", "Info", "7"),
    *("", ".ann", "ann.", "a..b", "a b", '"a b"', "a,b", "a@b", "a(b)", "mailto:ann", "a" * 65),
]
DOMAINS = [
    *("example.org", "EXAMPLE.Org", "mail.example.co.uk", "a-b.example", "1.example", "a.b1c"),
    *("exämple.org", "EXÄMPLE.org", "exa\u0308mple.org", "straße.de", "例え.jp", "пример.рф"),
    *("ｅxample.org", "example。org"),  # noqa: RUF001
    *("example", "example.", ".org", "a..org", "-a.org", "a-.org", "a_b.org", "a b.org", "a,org"),
    *("example.123", "192.0.2.1", "[192.0.2.1]", "a.invalid", "a.test", "a.local", "ab--c.org"),
    *("a" * 64 + ".org", "😀!.org", ""),
]
AROUND_AN_ADDRESS = [*["%s"] * 6, " %s ", "%s\t", "%s\n", "Ann Lee <%s>", '"Lee, A" <%s>', "<%s>"]
with suppress(ValueError):
    # Older releases of pydantic trim a line break. Newer ones refuse it, as both engines do.
    validate_email("ann@example.org\n")
    AROUND_AN_ADDRESS.remove("%s\n")
URL_PARTS = [
    ["https://", "https://", "http://", "HTTP://", " https://", "https:", "ftp://", ""],
    ["example.org", "WWW.Example.org", "exämple.org", "a:b@example.org", "192.0.2.1", "a b", ""],
    ["", "", "", ":443", ":8080", ":99999"],
    ["", "/", "/a b", "/é", "/a/../b", "/%41", "\\a"],
    ["", "", "?a=1&b=é", "?a b", "#top", " "],
]
SCALARS = [
    (bool, [True, False]),
    (Literal["a", "b"], ["a", "b", "A", " a"]),
    (Size, ["s", "l", "SMALL"]),
    (Level, [2, 3, 4]),
    (pydantic.PastDate, ["1990-01-01", "2990-01-01"]),
    (pydantic.FutureDate, ["1990-01-01", "2990-01-01"]),
    (PhoneNumber, ["020 7946 0000", "+44 (0)20 7946-0000", "(555) 010.0199", "12345", "call me"]),
]
UUIDS = [
    f"3F2b8c1e-9d4a-{version}b6f-{variant}a2c-5e7d1f0a9b3c"
    for version in "144"
    for variant in "8Bc"
]
MOMENTS = {
    date: (
        [date(2024, 2, 28), date(2024, 3, 1)],
        ["2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01", "2024-03-02", "2023-02-29"],
    ),
    time: (
        [time(9), time(17, 30)],
        ["08:59:59.999999", "09:00", "09:00:00.000", "12:00:00.5", "17:30:00", "17:31", "24:00"],
    ),
    pydantic.AwareDatetime: (
        [datetime(2024, 1, 1, tzinfo=UTC), datetime.fromisoformat("2024-01-02T00:00+05:30")],
        [f"2024-01-01T{t}" for t in ("00:00:00Z", "00:30:00+01:00", "18:30:00Z", "12:00:00")],
    ),
}
STRAYS = [None, "", "x", 7, 1.5, [], ["x"], {}, {"x": 1}]


class RandomModel:
    def __init__(self, random):
        self.random = random
        self._takes_money = True
        self.kind = self._model(depth=2)

    def _some(self, options, chance=0.3):
        return {name: value for name, value in options.items() if self.random.random() < chance}

    def _without_money(self, make):
        """build() refuses Money in a dict or a mix of types."""
        before, self._takes_money = self._takes_money, False
        kind = make()
        self._takes_money = before
        return kind

    def _among(self, annotation, values):
        return Kind(annotation, lambda: self.random.choice(values))

    def _model(self, depth, **tag):
        random = self.random
        settings = {"str_strip_whitespace": True, "str_to_lower": True, "str_min_length": 1}
        settings |= {"regex_engine": "python-re", "validate_default": True}
        config = self._some(settings, 0.15)
        config |= self._some({"alias_generator": to_camel, "validate_by_name": True})
        kinds = {f"field_{c}": self._kind(depth - 1) for c in "abc"[: random.randint(1, 3)]}
        optional = {name for name in kinds if random.random() < 0.2}
        fields = {
            name: (kind.annotation | None, None) if name in optional else (kind.annotation, ...)
            for name, kind in kinds.items()
        }
        fields |= {name: (Literal[value], ...) for name, value in tag.items()}
        cls = create_model(
            "Part", __config__=ConfigDict(extra="forbid", strict=True, **config), **fields
        )

        def value():
            given = dict(tag)
            for name, kind in kinds.items():
                if random.random() > (0.4 if name in optional else 0.02):
                    alias = cls.model_fields[name].alias or name
                    key = name if random.random() < 0.1 else alias
                    given[key] = random.choice(STRAYS) if random.random() < 0.03 else kind.value()
            return given | self._some({"other": 1}, 0.02)

        return Kind(cls, value)

    def _kind(self, depth):
        leaves = [self._text, self._text, self._number, self._moment, self._scalar, self._set]
        leaves += [self._email, self._url, self._uuid]
        if depth >= 0 and self.random.random() < 0.3:
            return self.random.choice([self._model, self._list, self._dict, self._union])(depth)
        return self.random.choice(leaves)()

    def _list(self, depth):
        item, limits = self._kind(depth - 1), self._some({"min_length": 1, "max_length": 2})
        return Kind(
            Annotated[list[item.annotation], Field(**limits)],
            lambda: [item.value() for _ in range(self.random.randint(0, 3))],
        )

    def _dict(self, depth):
        item = self._without_money(lambda: self._kind(depth - 1))
        limits = self._some({"min_length": 1, "max_length": 1})
        return Kind(
            Annotated[dict[str, item.annotation], Field(**limits)],
            lambda: {key: item.value() for key in self._some({"b": 0, " A": 0}, 0.6)},
        )

    def _union(self, depth):
        if self.random.random() < 0.5:
            one, other = self._text(), self._without_money(self._number)
            annotation = one.annotation | other.annotation
        else:
            one, other = self._model(depth, kind="one"), self._model(depth, kind="other")
            annotation = Annotated[one.annotation | other.annotation, Field(discriminator="kind")]
        return Kind(annotation, lambda: self.random.choice([one, other]).value())

    def _text(self):
        random = self.random
        options = {"min_length": 2, "max_length": 4, "strip_whitespace": True}
        options[random.choice(["to_lower", "to_upper"])] = True
        options = self._some(options) | self._some(self._pattern(), 0.6)
        marks = [StringConstraints(**options)]
        if random.random() < 0.2:
            marks.insert(random.randint(0, 1), MaxWords(random.randint(1, 2)))
        # In capitals ß is SS, and pydantic would then give text that its own limit refuses.
        letters = LETTERS if {"to_upper", "max_length"} <= options.keys() else [*LETTERS, "ß"]
        return Kind(
            Annotated[str, *marks], lambda: "".join(random.choices(letters, k=random.randint(0, 5)))
        )

    def _pattern(self):
        random = self.random
        atoms = random.choices(ATOMS, k=random.randint(1, 2))
        middle = "".join(atom + random.choice(["", "*", "+", "+", "{0,3}"]) for atom in atoms)
        start, end = random.choice(["", "^", "^", r"\b"]), random.choice(["", "$", r"\b", r".\B"])
        text = start + middle + end
        return {"pattern": re.compile(text) if random.random() < 0.2 else text}

    def _number(self):
        limits = self._some({"ge": -1, "gt": -2, "le": 5, "lt": 6, "multiple_of": 2}, 0.2)
        if self.random.random() < 0.3:
            return self._among(Annotated[float, Field(**limits)], [-2, -1.5, -1, 0, 4, 5, 5.5, 6])
        marks = self._some({Money("GBP"): None}, 0.3 if self._takes_money else 0)
        return self._among(Annotated[int, Field(**limits), *marks], range(-2, 7))

    def _moment(self):
        annotation = self.random.choice(list(MOMENTS))
        (early, late), values = MOMENTS[annotation]
        limits = self._some({"ge": early, "gt": early, "le": late, "lt": late}, 0.25)
        return self._among(Annotated[annotation, Field(**limits)], values)

    def _scalar(self):
        return self._among(*self.random.choice(SCALARS))

    def _uuid(self):
        return self._among(self.random.choice([UUID, pydantic.UUID4, pydantic.UUID1]), UUIDS)

    def _set(self):
        item, values = self.random.choice(SCALARS[1:4])
        collection = self.random.choice([set, frozenset])[item]
        limits = self._some({"min_length": 2, "max_length": 1}, 0.2)
        return Kind(
            Annotated[collection, Field(**limits)],
            lambda: self.random.choices(values, k=self.random.randint(0, 3)),
        )

    def _email(self):
        def address():
            mailbox, domain = map(self._mostly_early, (MAILBOXES, DOMAINS))
            return self.random.choice(AROUND_AN_ADDRESS) % f"{mailbox}@{domain}"

        return Kind(Annotated[pydantic.EmailStr, Field(**self._some({"max_length": 16}))], address)

    def _url(self):
        annotation = Annotated[pydantic.HttpUrl, Field(strict=False)]  # So that it is tidied.
        return Kind(annotation, lambda: "".join(map(self._mostly_early, URL_PARTS)))

    def _mostly_early(self, values):
        """The valid ones stand first."""
        return values[min(self.random.randrange(len(values)) for _ in range(2))]

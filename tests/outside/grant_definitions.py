"""Reads the definitions of a public grant form, and follows their links as its own runner would.

A file is one section. From a page, the first link whose condition holds is taken, or else the one
with none. A link to the summary ends the section.
"""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from html import unescape

SUMMARY = "/summary"


@dataclass
class Section:
    name: str
    definition: dict

    def __post_init__(self):
        self.conditions = {
            c["name"]: c["value"]["conditions"] for c in self.definition["conditions"]
        }
        self.lists = {each["name"]: each["items"] for each in self.definition["lists"]}
        self._defined = {page["path"]: page for page in self.definition["pages"]}
        self.start = self.definition["startPage"]

    @cached_property
    def pages(self):
        """Those that a link leads to, each after all that lead to it."""
        reached = self.reachable()
        earlier = {to: [path for path in reached if to in self.targets(path)] for to in reached}
        return {path: self._defined[path] for path in TopologicalSorter(earlier).static_order()}

    @property
    def title(self):
        return plain(self.definition["sections"][0]["title"])

    def links(self, path):
        """In the order in which they are tried."""
        return sorted(self._defined[path].get("next", []), key=lambda link: "condition" not in link)

    def targets(self, path):
        return [link["path"] for link in self.links(path)]

    def reachable(self, avoiding=None):
        reached = [self.start] if self.start != avoiding else []
        for path in reached:
            new = (to for to in self.targets(path) if to not in (SUMMARY, avoiding, *reached))
            reached += dict.fromkeys(new)
        return reached

    def is_conditional(self, path):
        """Whether there is a way through the section that misses this page."""
        return any(SUMMARY in self.targets(other) for other in self.reachable(avoiding=path))

    def field(self, path):
        """The page's name in the journey."""
        return re.sub(r"\W+", "_", f"{self.name}{path}")

    def route(self, answers):
        """The fields of the pages that the links lead to. `answers` has one for every page."""
        path, visited, given = self.start, [], {}
        while path != SUMMARY:
            visited.append(self.field(path))
            given |= answers[self.field(path)]
            path = next(each["path"] for each in self.links(path) if self._holds(each, given))
        return visited

    def _holds(self, link, given):
        return "condition" not in link or any(
            _passes(test, given.get(test["field"]["name"]))
            for test in self.conditions[link["condition"]]
        )


def read_sections(folder):
    files = sorted(folder.glob("*.json"))
    return [Section(f"s{at}", json.loads(file.read_text("utf-8"))) for at, file in enumerate(files)]


def questions(page):
    """Uploads aside."""
    fields = (each for each in page.get("components", []) if each["type"].endswith("Field"))
    return [each for each in fields if each["type"] != "ClientSideFileUploadField"]


def uploads(page):
    return [q for q in page.get("components", []) if q["type"] == "ClientSideFileUploadField"]


def plain(html):
    """A title or a hint as text."""
    return " ".join(unescape(re.sub(r"<.*?>", " ", html)).split())


def wanted_value(test):
    value = test["value"]["value"]
    return value == "true" if test["field"]["type"] == "YesNoField" else value


def _passes(test, answer):
    assert test.get("coordinator", "or") == "or"
    if test["operator"] == "contains":
        return wanted_value(test) in (answer or [])
    assert test["operator"] == "is"
    return answer == wanted_value(test)

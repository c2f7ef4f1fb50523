"""The builders of a journey, its sections and its pages, and the declarations that they fill in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel

from trax_sm.authoring.builders.edges import GuardDeclaration
from trax_sm.authoring.builders.registry import Registry, check_name
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.field_paths import find_field, wire_path
from trax_sm.authoring.models.fields import given_fields, suggest
from trax_sm.authoring.source.bindings import Bindings, bindings_of
from trax_sm.authoring.source.locations import blame, caller_location, function_location
from trax_sm.authoring.translation import translate_test
from trax_sm.authoring.translation.terms import variable
from trax_sm.authoring.vocabulary.markers import Custom, FieldPath
from trax_sm.engine.handlers import CustomGuard
from trax_sm.engine.models import State
from trax_sm.ir.document import PageIr, RuleIr, SectionIr
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import Path

_State = TypeVar("_State", bound=State)

_NO_CLOCK = "The path must follow from the answers alone. Use the clock in a page's .check()."


@dataclass
class _SectionOrPage:
    """What the declarations of a section and of a page have in common."""

    name: str
    title: str
    when: Callable[..., object] | None
    location: Location
    bindings: Bindings = field(init=False)

    def __post_init__(self) -> None:
        self.bindings = bindings_of([self.when])


@dataclass
class _PageDeclaration(_SectionOrPage):
    hint: str | None = None
    checks: list[GuardDeclaration] = field(default_factory=list)


@dataclass
class _SectionDeclaration(_SectionOrPage):
    pages: list[_PageDeclaration] = field(default_factory=list)


@dataclass
class JourneyDeclaration:
    """What the author has said about a journey. It is translated when the machine is built."""

    state: type[State]
    location: Location
    sections: list[_SectionDeclaration] = field(default_factory=list)

    def lower(self, registry: Registry) -> tuple[str, list[SectionIr]]:
        """Returns the state's name and its sections' IR, and registers the pages."""
        with blame(lambda: self.location):
            name = registry.state(self.state, self.location)
            if name in registry.always_asked:
                remedy = "Call flow.journey() once for it, and keep what that returns."
                raise DefinitionError(f"{name} is a journey already.", remedy)
            if not self.sections:
                remedy = 'Add one, as in journey.section("about", "About you").page(...).'
                raise DefinitionError(f"The journey {name} has no section.", remedy)
        registry.origins["journeys", name] = self.location
        registry.always_asked[name] = set()
        return name, [
            self._lower_section(section, registry, ("journeys", name, at))
            for at, section in enumerate(self.sections)
        ]

    def _lower_section(
        self, section: _SectionDeclaration, registry: Registry, path: Path
    ) -> SectionIr:
        registry.origins[path] = section.location
        with blame(lambda: section.location):
            check_name(section.name, "a section")
            _check_title(section)
            if not section.pages:
                problem = f"The section {section.name!r} has no page."
                raise DefinitionError(problem, "Add one with .page(field, title), or remove it.")
            lowered: SectionIr = {"name": section.name, "title": section.title, "pages": []}
            if section.when is not None:
                lowered["when"] = self._lower_condition(section, registry, path)
        for at, page in enumerate(section.pages):
            lowered["pages"].append(self._lower_page(page, registry, (*path, "pages", at)))
            name = lowered["pages"][-1]["name"]
            registry.pages.add(name)
            if section.when is None and page.when is None:
                registry.always_asked[self.state.__trax_name__].add(name)
        return lowered

    def _lower_page(self, page: _PageDeclaration, registry: Registry, path: Path) -> PageIr:
        registry.origins[path] = page.location
        with blame(lambda: page.location):
            name, model = self._page_field(page.name)
            registry.page_models[name] = model
            _check_title(page)
            if page.hint is not None:
                registry.page_hints[name] = page.hint
            lowered: PageIr = {"name": name, "title": page.title}
            if page.when is not None:
                lowered["when"] = self._lower_condition(page, registry, path)
        for at, check in enumerate(page.checks):
            registry.origins[*path, "checks", at] = check.location
            with blame(lambda: check.location):  # noqa: B023
                rule = self._lower_check(check, page, model, registry)
            lowered.setdefault("checks", []).append(rule)
        return lowered

    def _page_field(self, name: str) -> tuple[str, type[BaseModel]]:
        """Finds the state's field that holds a page. Returns its wire name and its model."""
        check_name(name, "a page")
        found = find_field(self.state, name)
        if found is None:
            known = (each.name for each in given_fields(self.state))
            problem = f"{self.state.__name__} has no field {name} to hold this page's answer."
            raise DefinitionError(problem, suggest(name, known))
        model = t.without_none(found.type)
        if not isinstance(model, t.Model) or model == found.type:
            raise DefinitionError(
                f"{self.state.__name__}.{found.name} holds {found.type}, so it cannot be a page.",
                f"Put the page's questions in one model: `{found.name}: YourModel | None = None`.",
            )
        return found.wire, model.cls

    def _lower_condition(self, owner: _SectionOrPage, registry: Registry, path: Path) -> Expression:
        if isinstance(owner.when, Custom):
            remedy = "Write it as a plain function of the state."
            raise DefinitionError("A condition cannot be a custom handler.", remedy)
        assert owner.when is not None
        registry.origins[*path, "when"] = function_location(owner.when) or owner.location
        # Derived fields are inlined, since the path is worked out before they are.
        translation = registry.translation(owner.bindings, complete=set(), no_clock=_NO_CLOCK)
        return translate_test(owner.when, [variable("context", t.Model(self.state))], translation)

    def _lower_check(
        self,
        check: GuardDeclaration,
        page: _PageDeclaration,
        model: type[BaseModel],
        registry: Registry,
    ) -> RuleIr:
        if not isinstance(check.message, str):
            remedy = 'Write .check(rule, "What the person should do.").'
            raise DefinitionError("A check's message must be a str.", remedy)
        if isinstance(check.test, Custom):
            earlier = self._fields_before(page)
            test = registry.custom(check.test, "customGuard", earlier, ["var", "input"])
        else:
            arguments = [
                variable("context", t.Model(self.state)),
                variable("input", t.Model(model)),
            ]
            translation = registry.translation(check.bindings, complete={"input"})
            test = translate_test(check.test, arguments, translation)
        rule: RuleIr = {"test": test, "message": check.message}
        if check.at is not None:
            rule["at"] = wire_path(check.at, model)
        return rule

    def _fields_before(self, page: _PageDeclaration) -> Expression:
        """The context that a custom check gets: no derived fields, and only the earlier pages."""
        pages = [each.name for section in self.sections for each in section.pages]
        hidden = pages[pages.index(page.name) :]
        visible = (f for f in given_fields(self.state) if not {f.name, f.wire}.intersection(hidden))
        return ["object", {f.wire: ["get", ["var", "context"], f.wire] for f in visible}]


def _check_title(owner: _SectionOrPage) -> None:
    if not isinstance(owner.title, str):
        remedy = "Give the title second, and a condition as when=..."
        raise DefinitionError(f"The title of {owner.name!r} is not a str.", remedy)


class PageBuilder(Generic[_State]):
    """Adds checks to a page. `SectionBuilder.page` returns it."""

    def __init__(self, declaration: _PageDeclaration) -> None:
        self._page = declaration

    def check(
        self,
        rule: Callable[[_State, Any], object] | Custom[CustomGuard],
        message: str,
        at: FieldPath | None = None,
    ) -> Self:
        """Accepts an answer only if `rule` holds. A page may have several checks.

        If the rule stops holding later, the answer stays and the page needs attention.

        Args:
            rule: A function of the state and the page's answer, or a `custom_guard`. It may read
                earlier pages and the clock.
            message: What the person reads if the rule is false.
            at: The page's field to show the message beside.

        Returns:
            This builder, so that checks can be chained.
        """
        declared = GuardDeclaration(rule, message, at, caller_location(), bindings_of([rule]))
        self._page.checks.append(declared)
        return self


class SectionBuilder(Generic[_State]):
    """Adds pages to a section. `JourneyBuilder.section` returns it."""

    def __init__(self, declaration: _SectionDeclaration) -> None:
        self._section = declaration

    def page(
        self,
        name: str,
        title: str,
        *,
        when: Callable[[_State], object] | None = None,
        hint: str | None = None,
    ) -> PageBuilder[_State]:
        """Adds the section's next page.

        Args:
            name: The state's field that holds the answer. Its type must be `SomeModel | None`.
            title: The page's heading.
            when: The page's condition, a function of the state. The page is asked only while it
                holds. It may read earlier pages, but not the clock.
            hint: Text to show before the page's questions.

        Returns:
            A builder for the page's checks.
        """
        self._section.pages.append(_PageDeclaration(name, title, when, caller_location(), hint))
        return PageBuilder(self._section.pages[-1])


class JourneyBuilder(Generic[_State]):
    """Adds sections to a journey. `MachineBuilder.journey` returns it."""

    def __init__(self, declaration: JourneyDeclaration) -> None:
        self._journey = declaration

    def section(
        self, name: str, title: str, *, when: Callable[[_State], object] | None = None
    ) -> SectionBuilder[_State]:
        """Adds the journey's next section.

        Args:
            name: The section's name in code, as `Machine.progress` reports it.
            title: The section's heading.
            when: The section's condition, a function of the state. Its pages are asked only while
                it holds. It may read the pages of earlier sections, but not the clock.

        Returns:
            A builder for the section's pages.
        """
        self._journey.sections.append(_SectionDeclaration(name, title, when, caller_location()))
        return SectionBuilder(self._journey.sections[-1])

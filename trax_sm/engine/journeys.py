"""A compiled journey: which pages are on the path, and which of them still need an answer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from trax_sm.engine.expressions import Compiler
from trax_sm.engine.guards import Guard, compile_guard
from trax_sm.engine.progress import DeclaredSection, PageProgress, Progress
from trax_sm.engine.results import Issue
from trax_sm.engine.source import indent
from trax_sm.engine.validation import CONTEXT_ROOM, FullCheck, Mode, SchemaCompiler, validate
from trax_sm.engine.wording.messages import new_issue
from trax_sm.ir.document import Document, PageIr, SectionIr
from trax_sm.ir.expressions import free_variables
from trax_sm.ir.journeys import page_schema
from trax_sm.ir.values import Json, JsonObject, adopt

_ANSWER_ROOM = CONTEXT_ROOM - 1


@dataclass(frozen=True, slots=True)
class CompiledPage:
    """A page's checks, and the full check of its model."""

    checks: tuple[Guard, ...]
    model: FullCheck


class Journey:
    """The pages of one journey, compiled.

    The path is the pages whose conditions hold. To prune a context is to take out each answer whose
    page is off the path, which is called setting that answer aside.
    """

    def __init__(self, document: Document, state: str, schemas: SchemaCompiler) -> None:
        sections, compiler = document["journeys"][state], schemas.compiler
        written = {page["name"]: page for section in sections for page in section["pages"]}
        self.pages = {
            name: CompiledPage(
                tuple(compile_guard(rule, compiler) for rule in page.get("checks", ())),
                schemas.compile(page_schema(document, state, name)),
            )
            for name, page in written.items()
        }
        rules = (rule for page in written.values() for rule in page.get("checks", ()))
        self.reads_clock = any("now" in free_variables(rule["test"]) for rule in rules)
        self._names = tuple(self.pages)
        self._checked = {name: page.checks for name, page in self.pages.items() if page.checks}
        self._sections = tuple(
            DeclaredSection(
                each["name"], each["title"], tuple(page["name"] for page in each["pages"])
            )
            for each in sections
        )
        self._pages_off_path = _compile_conditions(sections, compiler)
        # These never change, so every call of `progress` shares them.
        self._answered = {n: PageProgress(page["title"], "answered") for n, page in written.items()}
        self._unanswered = {n: replace(p, status="unanswered") for n, p in self._answered.items()}

    def prune(
        self, given: JsonObject, *, revalidate: bool = False
    ) -> tuple[JsonObject, JsonObject]:
        """Returns the context with only the answers on the path, and the answers set aside.

        Pass `revalidate` if the answers may come from an older version. Each then gains its model's
        defaults, or is set aside if the model now refuses it.
        """
        context, has_changed = {**given}, revalidate
        for name, page in self.pages.items() if revalidate else ():
            if given.get(name) is not None:
                context[name] = revalidated(page.model, given[name])
        for name in self._pages_off_path(context):
            if context.get(name) is not None:
                context[name], has_changed = None, True
        return context, self.answers_lost(given, context) if has_changed else {}

    def prune_stored(
        self, given: JsonObject, *, revalidate: bool = False
    ) -> tuple[JsonObject, JsonObject]:
        """Like `prune`, for answers that may have been accepted under other conditions.

        A new condition may fault on an old answer, as by dividing by it. The answers are then put
        back one at a time, and any that causes a fault is set aside, to be asked again.
        """
        try:
            return self.prune(given, revalidate=revalidate)
        except Exception:
            context = given | dict.fromkeys(self._names)
        for name in self._names:
            with suppress(Exception):
                context, _ = self.prune(context | {name: given.get(name)}, revalidate=revalidate)
        context, _ = self.prune(context)  # A fault that no answer causes is still a fault.
        return context, self.answers_lost(given, context)

    def answers_lost(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Copies of the answers that one context holds and a later one does not."""
        return {
            name: adopt(before[name], _ANSWER_ROOM)
            for name in self._names
            if before.get(name) is not None and after.get(name) is None
        }

    def progress(self, context: JsonObject, now: str | None) -> Progress:
        """The status of each page on the path. `now` is the clock that the checks see."""
        pages, checked = self._answered.copy(), self._checked
        for name in self._pages_off_path(context):
            del pages[name]
        first = None
        for name in pages:
            if (answer := context.get(name)) is None:
                pages[name] = self._unanswered[name]
            elif name in checked and (issue := _first_failure(checked[name], context, answer, now)):
                pages[name] = PageProgress(pages[name].title, "needs-attention", issue)
            else:
                continue
            if first is None:
                first = name
        return Progress(first, first is None, pages, self._sections, self._names)

    def unfinished(self, context: JsonObject, now: str | None) -> tuple[Issue, ...]:
        """One issue for each page on the path that is unanswered or needs attention."""
        return tuple(
            Issue((name,), "guard", page.issue.message)
            if page.issue
            else new_issue((name,), "required.page", field=page.title)
            for name, page in self.progress(context, now).pages.items()
            if page.status != "answered"
        )


def revalidated(model: FullCheck, answer: Json) -> Json:
    """A copy of an older answer with the model's defaults filled in, or None if it is refused."""
    copy = adopt(answer, _ANSWER_ROOM)
    try:
        return None if validate(model, copy, Mode.MIGRATED, None, ("",)) else copy
    except Exception:
        return None  # A new formula has no value for this answer. The rest of the draft must open.


def _compile_conditions(
    sections: list[SectionIr], compiler: Compiler
) -> Callable[[JsonObject], Iterator[str]]:
    """Gives a generator of the names of the pages that are off the path, in declared order.

    It tests a condition only when it gets there. So if the caller blanks each page as it is named,
    no later condition sees an answer that has left the path.
    """
    constant = compiler.source.constant

    def is_unneeded(owner: SectionIr | PageIr) -> str:
        return f"not {compiler.write(owner['when'], {'context': 'context'})}"

    body = ["yield from ()"]  # It is a generator even if there is no condition.
    for section in sections:
        pages = [
            f"if {is_unneeded(page)}: yield {constant(page['name'])}"
            for page in section["pages"]
            if "when" in page
        ]
        if "when" in section:
            names = constant([page["name"] for page in section["pages"]])
            skipped = f"if {is_unneeded(section)}: yield from {names}"
            pages = [skipped, "else:", *indent(pages or ["pass"])]
        body += pages
    return compiler.source.function(["context"], body)


def _first_failure(
    checks: tuple[Guard, ...], context: JsonObject, answer: Json, now: str | None
) -> Issue | None:
    """The issue of the first check that is false or raises, if there is one."""
    for check in checks:
        try:
            if not check.holds(context, answer, now):
                return check.issue
        except Exception:
            return check.issue  # An earlier answer has changed, and the check no longer works.
    return None

"""Finding the source of the function that is really running."""

import ast
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from trax_sm import DefinitionError
from trax_sm.engine.machine import authored_of


def values_after_go(module):
    machine = module.flow.build()
    return machine.advance(machine.initial(), "Go").snapshot.context


def test_lambdas_on_one_line_are_told_apart(define):
    edge = "flow.on(Start, Go).to(Start, n=lambda s, _: s.n + 1, name=lambda s, _: s.name + 'é')"
    assert values_after_go(define(edge)).items() >= {"n": 1, "name": "é"}.items()


def test_constant_lambdas_on_one_line_are_told_apart(define):
    edge = "flow.on(Start, Go).to(Start, name=lambda s, _: 'a', nickname=lambda s, _: 'b')"
    assert values_after_go(define(edge)).items() >= {"name": "a", "nickname": "b"}.items()


def test_a_lambda_made_by_a_lambda_keeps_its_closure(define):
    source = "plus = lambda k: lambda s, _: s.n + k\nflow.on(Start, Go).to(Start, n=plus(5))"
    assert values_after_go(define(source))["n"] == 5


def test_a_default_argument_holds_a_loop_variable(define):
    source = """
        for k in (1, 2):
            flow.on(Start, Go).when(lambda s, _, k=k: k == 1, "No.").to(Start, n=k)
    """
    assert values_after_go(define(source))["n"] == 1


def test_a_name_may_be_defined_after_the_edge_or_match_a_field(define):
    source = "n = 1\nflow.on(Start, Go).to(Start, n=lambda s, _: s.n + LATER)\nn = LATER = 2"
    assert values_after_go(define(source))["n"] == 2


def test_a_machine_knows_the_lines_of_its_states_and_moves(define):
    source = """
        class Last(State): ...
        flow = MachineBuilder("m", version=2, initial=Last())
        step = flow.migration(from_version=1)
        step.state(End).to(Last)
    """
    origins = authored_of(define(source).flow.build()).origins
    assert origins["states", "Last"].excerpt() == ["    class Last(State): ..."]
    assert origins["migrations", 0, "states", "End"].excerpt() == ["    step.state(End).to(Last)"]


def test_a_function_may_ignore_its_arguments_and_read_the_clock(define):
    source = "flow.on(Start, Go).to(Start, day=lambda *_: today(), n=lambda s, *_, **__: s.n + 1)"
    machine = define(source).flow.build()
    moved = machine.advance(machine.initial(), "Go", now=datetime(2031, 6, 10, tzinfo=UTC))
    assert (moved.snapshot.context["day"], moved.snapshot.context["n"]) == ("2031-06-10", 1)


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(define):
    source = "flow.on(Start, Go).to(Start, n=lambda s, _: (\n    s.n + 1), name=lambda s, _: 'é')"
    saved = define(source, encoding="utf-8-sig", newline="\r\n")
    assert saved.flow.build().ir == define(source).flow.build().ir


def test_without_source_the_error_points_to_from_ir(define):
    module = define("flow.on(Start, Go).to(Start, n=eval('lambda s, _: 1'))")
    with pytest.raises(DefinitionError, match="from_ir"):
        module.flow.build()


def test_helpers_that_multiply_are_refused_quickly(define):
    helpers = "".join(f"def f{i + 1}(n): return f{i}(n) + f{i}(n)\n" for i in range(30))
    source = f"def f0(n): return n\n{helpers}flow.on(Start, Go).to(Start, n=lambda s, _: f30(s.n))"
    with pytest.raises(DefinitionError, match=r"over 50000 parts|too long"):
        define(source).flow.build()


JOURNEY = """
class Form(State):
    line: Line | None = None
flow = MachineBuilder("m", initial=Form())
section = flow.journey(Form).section("all", "All")
"""
USES = {
    "guard": "flow.on(Start, Go).when(is_small, 'No.').to(End)",
    "helper": "flow.on(Start, Go).when(lambda s, t: is_small(s, t), 'No.').to(End)",
    "condition": JOURNEY + "section.page('line', 'A', when=is_small)",
    "check": JOURNEY + "section.page('line', 'A').check(is_small, 'No.')",
}


def with_rules_elsewhere(define, use):
    """A module that uses `is_small`, and a function that rewrites the file which defines that."""
    rules = define("def is_small(*_): return 50 <= 5", prelude="")
    path = Path(rules.__file__)
    module = define(f"from {rules.__name__} import is_small\n{USES[use]}")
    return module, lambda new: path.write_text(path.read_text().replace("<= 5", new))


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("new", ["<= 500", "<= ("])
def test_a_file_that_was_replaced_is_not_translated(define, use, new):
    module, rewrite = with_rules_elsewhere(define, use)
    rewrite(new)
    with pytest.raises(DefinitionError, match="not the code that is running"):
        module.flow.build()


def test_a_file_that_was_read_before_it_was_replaced_still_serves(define):
    module, rewrite = with_rules_elsewhere(define, "guard")
    before = module.flow.build().ir
    rewrite("<= 500")
    assert module.flow.build().ir == before


def test_a_notebook_may_compile_each_statement_by_itself(define, tmp_path):
    cell = "import math\nrule = lambda s, _: math.floor(s.n / 2) + 3\n"
    (path := tmp_path / "cell.py").write_text(cell)
    names = {}
    for statement in ast.parse(cell).body:
        exec(compile(ast.Module([statement], []), path, "exec"), names)
    module = define("")
    module.flow.on(module.Start, module.Go).to(module.Start, n=names["rule"])
    assert values_after_go(module)["n"] == 3


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are deferred since 3.14")
def test_an_annotation_may_name_a_class_that_comes_later(define):
    source = """
        class Order(State):
            parcel: Parcel | None = None
            count: int = 0

            @derived
            def spare(self) -> Parcel:
                return Parcel(grams=self.count)

        class Parcel(BaseModel):
            grams: int

        def two(start: OnlyForMypy, _) -> int:
            return 2

        flow.on(Start, Go).to(Order, count=two)
    """
    assert values_after_go(define(source)) == {"parcel": None, "count": 2, "spare": {"grams": 2}}
    with pytest.raises(DefinitionError, match="Parcel, which is not defined"):
        define(source.replace("class Parcel", "class Box")).flow.build()

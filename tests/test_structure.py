"""Rules about the source as a whole, which keep it easy to find one's way in."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp

PACKAGE = Path(__file__).parent.parent / "trax_sm"
MODULES = {path: ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}
NAMED_BY_DJANGO = {"Command", "Migration"}


def test_no_module_imports_itself_by_way_of_others():
    """An import inside a function or under TYPE_CHECKING counts too."""
    graph = grimp.build_graph("trax_sm", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        raise AssertionError(" imports ".join(reversed(error.args[1]))) from None


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for path, module in MODULES.items():
        file = path.relative_to(PACKAGE)
        names = {node.name for node in module.body if isinstance(node, ast.ClassDef)}
        for name in names - (NAMED_BY_DJANGO if file.parts[0] == "django" else set()):
            files[name].append(str(file))
    assert {name: places for name, places in files.items() if len(places) > 1} == {}


def test_every_module_says_what_it_is_for():
    assert [path for path, module in MODULES.items() if not ast.get_docstring(module)] == []

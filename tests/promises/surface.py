"""Lists what programs may rely on. `python -m tests.promises.surface` prints public_api.txt."""

import dataclasses
import importlib
import inspect

import typer.main

from trax_sm.cli import app
from trax_sm.http import drafts_router

PACKAGES = ["trax_sm", "trax_sm.persistence", "trax_sm.commits", "trax_sm.http", "trax_sm.django"]
PACKAGES += ["trax_sm.pages"]
# Instances of the other classes come from the library, or from a subclass.
MADE_BY_USERS = {"AsyncDrafts", "Declined", "Drafts", "MachineBuilder", "Snapshot", "SystemBuilder"}
MADE_BY_USERS |= {"Accept", "ObjectStorage", "Uploads"}
MADE_BY_USERS |= {"Pages"}
PROTOCOLS = {"__aenter__", "__aiter__", "__call__", "__enter__", "__iter__", "__len__"}


def exports():
    for package in PACKAGES:
        module = importlib.import_module(package)
        for name in sorted(module.__all__):
            yield f"{package}.{name}", getattr(module, name)


def members(cls):
    """The public methods and properties that the class has from this project."""
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("trax_sm")]
    found = {name: member for base in ours for name, member in vars(base).items()}
    for name, member in sorted(found.items()):
        public = name in PROTOCOLS or not name.startswith(("_", "model_"))
        if public and (inspect.isroutine(member) or isinstance(member, property)):
            yield name, getattr(cls, name)


def call(function, *, method=False):
    """Without annotations, which print differently on each Python."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    if method and not inspect.ismethod(function):
        del bare[0]
    awaited = " async" if inspect.iscoroutinefunction(function) else ""
    return f"{signature.replace(parameters=bare, return_annotation=signature.empty)}{awaited}"


def python_lines():
    for name, value in exports():
        if not inspect.isclass(value):
            yield f"{name}{call(value)}"
            continue
        yield f"{name}{call(value) if value.__name__ in MADE_BY_USERS else ''}"
        if dataclasses.is_dataclass(value):
            fields = (field.name for field in dataclasses.fields(value))
            yield from (f"  .{field}" for field in fields if not field.startswith("_"))
        for attribute, member in members(value):
            yield f"  .{attribute}{call(member, method=True) if callable(member) else ''}"


def command_lines(command, words):
    if hasattr(command, "commands"):
        for name, subcommand in sorted(command.commands.items()):
            yield from command_lines(subcommand, [*words, name])
    else:
        yield " ".join([*words, *(name for each in command.params for name in each.opts)])


def route_lines():
    for route in drafts_router(lambda: None, owner=lambda: "").routes:
        yield from (f"{method} {route.path_format}" for method in sorted(route.methods))


def surface():
    commands = command_lines(typer.main.get_command(app), ["trax-sm"])
    return [*python_lines(), *commands, *sorted(route_lines())]


if __name__ == "__main__":
    print(*surface(), sep="\n")

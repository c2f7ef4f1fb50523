"""Renames or drops a question, in place, in a stored answer or in unfinished typing."""

from collections.abc import Sequence

from trax_sm.ir.values import Json


def rename(value: Json, path: Sequence[str], to: str | None) -> None:
    """Renames the field at `path`, or deletes it if `to` is None. The path passes through lists."""
    if isinstance(value, list):
        for item in value:
            rename(item, path, to)
    elif isinstance(value, dict) and path[0] in value:
        if len(path) > 1:
            rename(value[path[0]], path[1:], to)
        elif to is None:
            del value[path[0]]
        elif to not in value:  # Nothing is ever overwritten.
            value[to] = value.pop(path[0])


def rename_box(form: Json, path: Sequence[str], to: str | None) -> None:
    """Does `rename` for a form, in any of the shapes that `parse_form` reads.

    There a name may be dotted, a row may go by its number, and a union's branch by its tag, as in
    `costs.0.payment.@card.number`.
    """
    if isinstance(form, list):
        for row in form:
            rename_box(row, path, to)
    elif isinstance(form, dict):
        for name in list(form):
            parts = name.split(".")
            questions = [at for at, part in enumerate(parts) if not _is_row_or_branch(part, path)]
            if any(parts[at] != step for at, step in zip(questions, path, strict=False)):
                continue
            if len(questions) < len(path):
                rename_box(form[name], path[len(questions) :], to)
            elif to is None:
                del form[name]
            else:
                parts[questions[len(path) - 1]] = to
                if (renamed := ".".join(parts)) not in form:
                    form[renamed] = form.pop(name)


def _is_row_or_branch(part: str, path: Sequence[str]) -> bool:
    return (part.isdecimal() or part.startswith("@")) and part not in path

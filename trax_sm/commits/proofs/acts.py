"""Which shapes a caller can commit as acts, and which arrive inside them as parts."""

from collections.abc import Iterator

from trax_sm.commits.model import SystemModel


def with_parts(act: str, model: SystemModel) -> list[str]:
    """The name of an act's shape, followed by the shapes of its parts at any depth."""
    shapes = [act]
    for shape in shapes:
        shapes += [part for part in dict.fromkeys(_parts(shape, model)) if part not in shapes]
    return shapes


def committable_acts(model: SystemModel) -> list[str]:
    """The shapes that a caller can commit. A transient part arrives only inside its act."""
    shapes, parts = model.shapes.values(), part_shapes(model)
    return [s.name for s in shapes if s.act and not (s.transient and s.name in parts)]


def part_shapes(model: SystemModel) -> set[str]:
    """The shapes whose records can arrive inside an act."""
    return {part for shape in model.shapes for part in _parts(shape, model)}


def _parts(shape: str, model: SystemModel) -> Iterator[str]:
    return (each.shape for each in model.shapes[shape].inverses.values() if each.parts)

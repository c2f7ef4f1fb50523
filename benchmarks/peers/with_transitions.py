"""The measured steps of checkout and of the loan, in transitions, with the same guards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from transitions import Machine

Context = dict[str, Any]


@dataclass(slots=True)
class Session:
    state: str
    context: Context


def _has_items(session: Session, _: None) -> bool:
    return len(session.context["items"]) > 0


def _is_affordable(session: Session, input: Context) -> bool:
    return bool(input["amount_cents"] <= 4 * session.context["employment"]["income_cents"])


def _set_amount(session: Session, input: Context) -> None:
    session.context["amount_cents"] = input["amount_cents"]


# One machine serves every session, which spares each step the cost of `add_model`.
_MACHINE = Machine(None, ["Cart", "Review", "Summary"], initial="Cart", auto_transitions=False)
_MACHINE.add_transition("Next", "Cart", "Review", conditions=_has_items)
_MACHINE.add_transition(
    "EnterAmount", "Summary", "Summary", conditions=_is_affordable, after=_set_amount
)


def stepping(state: str, context: Context, trigger: str, input: object) -> Callable[[], bool]:
    """A run tries the step, and tells whether it was taken."""
    session, event = Session(state, dict(context)), _MACHINE.events[trigger].trigger

    def run() -> bool:
        session.state = state
        return event(session, session, input)

    return run

"""A timer whose `at` gives no time, as by reading past the end of a list."""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.steps import Step
from trax_sm.analysis.machines.wording import reason, undecided


def check_timer_faults(step: Step) -> Iterator[Finding]:
    if "at" not in step.ir.get("timer", {}) or step.earlier:  # Edges on one trigger share a timer.
        return
    verdict = step.counterexample(step.is_timeless, lambda call: bool(step.timer_fault(call)))
    if verdict.example and (fault := step.timer_fault(step.call(verdict.example))):
        source = step.ir["from"]
        yield Finding(
            "timer-fault",
            "warning",
            f"A timer can fail to give a time, so such a {source} is refused ({reason(fault)})",
            (step.subject,),
            {"context": step.shown(verdict.example)["context"]},
            f"Give None in this case or, if it cannot arise, say so in an invariant of {source}.",
        )
    elif not verdict.impossible:
        yield undecided("timer-fault", "a timer can fail to give a time", step.subject)

"""An edge whose guards pass, though its result is refused or cannot be worked out."""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.steps import Step
from trax_sm.analysis.machines.wording import reason, undecided


def check_result(step: Step) -> Iterator[Finding]:
    source, trigger, target = step.ir["from"], step.ir["trigger"], step.ir["to"]
    refused = ~step.result.accident & ~step.admitted(accidents=False)
    verdict = step.counterexample(
        step.chosen & (step.result.mistake | refused),
        lambda call: step.is_chosen(call) and not step.advance(call).ok,
    )
    if verdict.impossible:
        return
    if not verdict.example or not (refusal := step.refusal(verdict.example)):
        yield undecided("broken-result", f"this edge always gives a valid {target}", step.subject)
        return

    outcome = f"and then give no valid {target} ({reason(refusal)})"
    if effect := step.ir.get("effect"):
        problem = f"{trigger} can run the effect {effect['name']!r}, {outcome}"
        remedy = (
            f"Rule this out before the effect, with a guard or an invariant of {source}. "
            f"If the effect's result is the cause, let {target} accept all that {trigger} does."
        )
    else:
        cause = "come due" if "timer" in step.ir else "pass its guards"
        problem = f"{trigger} can {cause}, {outcome}"
        remedy = f"Add a guard for this case or, if it cannot arise, an invariant of {source}."
    yield Finding(
        "broken-result",
        # Other edges refuse one step. These cannot be refused, so they leave the draft stuck.
        "error" if effect or "timer" in step.ir else "warning",
        problem,
        (step.subject,),
        step.shown(verdict.example),
        remedy,
    )

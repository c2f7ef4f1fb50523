"""Checks that a condition which time alone can change has a tick to notice the change.

Rules and nevers are tested when a commit changes what they read, and no commit is made when time
passes. So a rule over kept records whose condition reads the clock must have a schedule. A never
cannot have one, so it gets a warning if the solver finds that time may break it.

Conditions over transient acts are exempt, as are those of `when_deleted`, since each is tested
once.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.commits.model import NOW, Condition
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.latches import Latch
from trax_sm.commits.proofs.reporting import cite, daily_schedule
from trax_sm.ir.expressions import free_variables


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each such rule with no schedule, and a warning for each such never."""

    def reads_the_clock(condition: Condition) -> bool:
        return NOW in free_variables(condition.test) and not cascades.is_transient(condition.shape)

    for rule in cascades.model.rules:
        if reads_the_clock(rule.condition) and not rule.schedules and rule.event != "deleted":
            yield Finding(
                "clock",
                "error",
                f"The condition of {rule.name} reads the clock, but no commit is made when time "
                f"passes, so any {rule.condition.shape} can start or stop meeting it unnoticed.",
                (cite(rule),),
                remedy=f"Add {daily_schedule(rule)}, and call books.tick for that schedule. To "
                "read the clock only once, test it in the body with `if`.",
            )
    for never in cascades.model.nevers:
        broken = Latch(never.condition)
        if reads_the_clock(never.condition) and broken.is_opened_by_time(cascades.origin):
            yield Finding(
                "clock",
                "warning",
                f"Time alone can make a stored {never.condition.shape} break this never. A later "
                "commit that touches what it reads is then refused.",
                (cite(never),),
                remedy="Put the never on a transient act, which is decided once, when it arrives.",
            )

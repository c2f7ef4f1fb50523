"""Works out which records a queued job is about, and finds the jobs that a new one could repeat.

The table `trax_job_record` links each job to the record that it is for, to the records whose
rules led to its creation, and to all that their references lead to. So a charge for an invoice is
also about the invoice's member.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping

from trax_sm.commits.runtime.world import View, ViewState
from trax_sm.commits.storage.columns import quoted
from trax_sm.commits.storage.tables import Table
from trax_sm.persistence.database.statements import Query, Statement


def reached_from(starts: Iterable[View]) -> set[View]:
    """These records and all that their references lead to. Call it through `World.evaluate`.

    No path follows one field twice, or a chain such as `Invoice.previous` would be read to its end.
    """
    found = dict.fromkeys(starts, frozenset[tuple[str, str]]())  # The fields that led to each.
    waiting = deque(found)
    while waiting:
        view = waiting.popleft()
        for name, target in _references(view):
            if target not in found and (view.shape, name) not in found[view]:
                found[target] = found[view] | {(view.shape, name)}
                waiting.append(target)
    return set(found)


def origins_of(record: View, creators: Mapping[View, View]) -> list[View]:
    """The record, the subject of the firing that created it, and so on back."""
    origins = [record]
    while origins[-1] in creators:
        origins.append(creators[origins[-1]])
    return origins


def named_by(subject: View, new: Collection[View]) -> set[View]:
    """The stored records that a job's record is or refers to, looking through those that are `new`.

    A record that this transaction created cannot be shared with any earlier job.
    """
    found, waiting = {subject}, [subject]
    while waiting:
        if (view := waiting.pop()) in new:
            waiting += {target for _, target in _references(view)} - found
            found.update(waiting)
    return {view for view in found if view not in new}


def _references(view: View) -> Iterator[tuple[str, View]]:
    if view.table.references and view.state is ViewState.UNREAD:
        view.world.want(view)
    for name, shape in view.table.references.items():
        if (id := view.row.get(name)) is not None:
            yield name, view.world.view(shape, id)


def work_about_all(named: Collection[View], ticked: View, deciding: Collection[str]) -> Query:
    """Selects the unfinished jobs that are about all of `named`. Call it through `World.evaluate`.

    Records that do not lead to the ticked one may be common to many, as a plan is to its members. A
    job that is about a different record of the ticked shape is then that record's, and is left out.
    It is kept if they lead to one of the `deciding` shapes, whose state that job may change.
    """
    reached = {view: reached_from([view]) for view in named}
    # The search starts from the most specific record, which has the fewest jobs.
    first, *others = sorted(named, key=lambda view: -len(reached[view]))
    ids = {f"other{at}": view.id for at, view in enumerate(others)}
    links = "select 1 from trax_job_record as link where link.job = trax_job.id"
    tests = [f"exists ({links} and link.record = :{name})" for name in ids]
    behind = set[View]().union(*reached.values())
    if ticked not in behind and not any(view.shape in deciding for view in behind):
        peers = [view for view in (ticked, *behind) if view.shape == ticked.shape]
        own = {f"own{at}": view.id for at, view in enumerate(peers)}
        tests.append(
            f"not exists ({links} and link.record not in (:{', :'.join(own)}) "
            f"and exists (select 1 from {ticked.table.sql} as peer where peer.id = link.record))"
        )
        ids |= own
    start = (
        "select id, kind, name, false from trax_job_record join trax_job on id = job "
        "where record = :first and coalesce(code, '') <> 'declined'"
    )
    return Statement(" and ".join([start, *tests]))(first=first.id, **ids)


def link_queued_jobs(queue: str, tables: Collection[Table]) -> Iterator[Query]:
    """Links the jobs of 0.1.0, which kept no links, to their records and all that those lead to."""
    insert = "insert into trax_job_record (job, record, is_ticked)"
    yield Statement(
        f"{insert} select id, subject, false from trax_job "
        "where queue = :queue and kind <> 'tick' on conflict do nothing"
    )(queue=queue)
    steps = [
        Statement(
            f"{insert} select link.job, stored.{column}, false from trax_job_record as link "
            f"join {table.sql} as stored on stored.id = link.record "
            f"where stored.{column} is not null on conflict do nothing"
        )
        for table in tables
        for column in map(quoted, table.references)
    ]
    for _ in tables:  # Each round goes at least one reference further.
        yield from (step() for step in steps)

-- The statements on snapshot_draft and trax_history. Only the first three write a draft, and only
-- drafts/applying.py runs them. Each is a compare-and-swap on the row's revision. The token is
-- compared too, because a draft that is deleted and started again repeats its revisions.

-- name: insert_draft
insert into snapshot_draft (owner, machine, id, version, state, context, token, revision,
                            set_aside, pages, form_revisions, last_step, timers, updated_at)
values (:owner, :machine, :id, :version, :state, :context, :token, :revision,
        :set_aside, :pages, :form_revisions, :last_step, :timers, {now})
on conflict do nothing
returning 1;

-- name: update_draft
update snapshot_draft
set version = :version, state = :state, context = :context, token = :token, pending = :pending,
    requests = :requests, forms = :forms, revision = :revision, set_aside = :set_aside,
    pages = :pages, form_revisions = :form_revisions, last_step = :last_step,
    timers = :timers, awaiting = :awaiting,
    updated_at = case when :is_activity then {now} else updated_at end
where owner = :owner and machine = :machine and id = :id
  and revision = :old_revision and token = :old_token and {chained}
returning 1;

-- name: delete_draft
delete from snapshot_draft
where owner = :owner and machine = :machine and id = :id
  and revision = :old_revision and token = :old_token
returning 1;

-- name: landed
-- Ends a chain, and returns a row only if its compare-and-swap succeeded.
select 1 where {chained};

-- name: add_history
insert into trax_history (owner, machine, id, revision, taken_at, actor, trigger_name, input,
                          source, target, version, page)
select :owner, :machine, :id, :revision, :taken_at, :actor, :trigger, :input,
       :source, :target, :step_version, cast(:page as bigint)
where {chained};

-- name: close_pages (postgres)
-- At a commit or a reset, blanks the inputs of the pages that were not submitted. Clearing `page`
-- protects the submitted ones from a later reset.
update trax_history
set input = case when cast(:submitted as jsonb) @> to_jsonb(page) then input end, page = null
where owner = :owner and machine = :machine and id = :id and page is not null and {chained};

-- name: close_pages (sqlite)
update trax_history
set input = case when page in (select value from json_each(:submitted)) then input end, page = null
where owner = :owner and machine = :machine and id = :id and page is not null and {chained};

-- name: delete_history
delete from trax_history where owner = :owner and machine = :machine and id = :id and {chained};

-- name: read_history
select taken_at, actor, trigger_name, input, source, target, version
from trax_history
where owner = :owner and machine = :machine and id = :id
order by revision;

-- name: read_draft
select {draft}, updated_at <= {now} - :ttl {seconds}
from snapshot_draft
where owner = :owner and machine = :machine and id = :id;

-- name: count_owned
-- Stops counting at the limit, so that the cost is bounded.
select count(*)
from (
    select 1 from snapshot_draft
    where owner = :owner and machine = :machine and {unexpired}
    limit :limit
) as owned;

-- name: list_drafts
select {draft}, false as expired
from snapshot_draft
where owner = :owner and machine = :machine and id > :id and {unexpired}
order by id
limit :limit;

-- name: search_state
select {draft}, false as expired, updated_at
from snapshot_draft
where machine = :machine and state = :state and (owner, id) > (:owner, :id)
  and updated_at <= {now} - :idle {seconds} and {unexpired}
order by owner, id
limit :limit;

-- name: search_machine
select {draft}, false as expired, updated_at
from snapshot_draft
where machine = :machine and (state, owner, id) > (:state, :owner, :id)
  and updated_at <= {now} - :idle {seconds} and {unexpired}
order by state, owner, id
limit :limit;

-- name: upgradable_drafts
select {draft}, false as expired
from snapshot_draft
where (owner, machine, id) > (:owner, :machine, :id) and machine = :machine and version <= :version
order by owner, machine, id
limit :limit;

-- name: idle_drafts
select {draft}, true as expired
from snapshot_draft
where (owner, machine, id) > (:owner, :machine, :id) and machine = coalesce(:only, machine)
  and pending is null and updated_at <= {now} - :idle {seconds}
order by owner, machine, id
limit :limit;

-- name: erasable_drafts
select {draft}, false as expired
from snapshot_draft
where owner = :owner and machine = coalesce(:machine, machine) and id = coalesce(:id, id)
  and pending is null
order by owner, machine, id
limit :limit;

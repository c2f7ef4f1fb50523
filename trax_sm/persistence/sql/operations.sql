-- name: count_drafts
select machine, version, state, count(*), count(pending)
from snapshot_draft
group by machine, version, state
order by machine, version, state;

-- name: show_draft
select version, state, cast(context as text), token, pending, cast(forms as text), updated_at,
       set_aside
from snapshot_draft
where owner = :owner and machine = :machine and id = :id;

-- name: find_drafts
-- No index starts with the id, so this scans the table. One more index would slow every write.
select owner, machine, id, state from snapshot_draft
where id in (:id, :capitalized)
order by owner, machine
limit :limit;

-- name: unsettled_claims
select key, status, coalesce(lease_until > {now}, false), attempt, effect, owner, machine, id,
       created_at, outcome
from effect_claim
where settled_at is null
order by created_at, key;

-- name: open_claims
select key from effect_claim
where settled_at is null and status = 'open' and machine = :machine
order by key;

-- name: list_jobs
select id, queue, kind, name, owner, subject, attempts, due_at, fence is not null, message
from trax_job
order by due_at is not null, code is null, due_at, position
limit :limit;

-- name: dismiss_job
-- A draft's effect and timer cannot be dismissed. The effect's outcome ends the one, and the
-- draft's next step ends the other.
delete from trax_job
where id = :id and code is not null
  and not (queue like 'drafts:%' and kind in ('effect', 'timer'))
returning 1;

-- name: count_outdated
select count(*) from snapshot_draft where machine = :machine and version < :version;

-- name: purge_claims
delete from effect_claim
where key in (
    select key from effect_claim
    where key > :after and settled_at <= {now} - :age {seconds}
      and coalesce(machine, '') = coalesce(:only, machine, '')
    order by key
    limit :limit
)
returning key;

-- name: erase_claims
delete from effect_claim
where owner = :owner and machine = coalesce(:machine, machine) and id = coalesce(:id, id)
  and settled_at is not null
returning 1;

-- name: erase_hook_jobs
delete from trax_job
where owner = :owner and kind in ('on_enter', 'after_enter')
  and queue = coalesce(:queue, queue) and subject = coalesce(:id, subject)
returning id;

-- name: drop_claim
delete from effect_claim where key = :key;

-- name: erase_actor_of_steps
update trax_history
set actor = null, input = null
where actor = :owner and actor <> owner
  and machine = coalesce(:machine, machine) and id = coalesce(:id, id);

-- name: erase_actor_of_claims
update effect_claim
set actor = null
where settled_at is null and actor = :owner and actor <> owner
  and machine = coalesce(:machine, machine) and id = coalesce(:id, id);

-- name: erase_actor_of_jobs
update trax_job
set actor = null
where actor = :owner and queue = coalesce(:queue, queue) and subject = coalesce(:id, subject);

-- name: unsettled_keys
select key from effect_claim
where owner = :owner and machine = coalesce(:machine, machine) and id = coalesce(:id, id)
  and settled_at is null
order by key;

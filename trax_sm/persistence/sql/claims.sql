-- The statements on effect_claim. A claim is `open` until its outcome is recorded as `done` or
-- `declined`, and is then called settled. An `awaiting` claim waits for its provider's webhook, and
-- a `stuck` one for an operator. Neither is retried. `fence` is the fencing token of the lease's
-- holder. Every time here is by the database's clock.

-- name: claim_action
insert into effect_claim (key, status, attempt, fence, lease_until, created_at)
values (:key, 'open', 1, :fence, {now} + :lease {seconds}, {now})
on conflict do nothing
returning 1;

-- name: claim_draft
insert into effect_claim (key, status, attempt, fence, lease_until, created_at,
                          owner, machine, id, version, effect, pinned, schema_hash, actor)
select :key, 'open', 1, :fence, {now} + :lease {seconds}, {now},
       :owner, :machine, :id, :version, :effect, :pinned, :schema_hash, :actor
where {chained};

-- name: read_claim
select key, status, coalesce(lease_until > {now}, false),
       created_at <= {now} - :retry_for {seconds},
       outcome, owner, machine, id, version, pinned, schema_hash, actor
from effect_claim
where key in (:key, :older_key);

-- name: has_ir
select 1 from trax_machine where schema_hash = :schema_hash;

-- name: store_ir
insert into trax_machine (schema_hash, ir) values (:schema_hash, :ir) on conflict do nothing;

-- name: read_ir
select ir from trax_machine where schema_hash = :schema_hash;

-- name: take_over
-- Starts another attempt, if the last lease has lapsed and the time for retries has not.
update effect_claim
set attempt = attempt + 1, fence = :fence, lease_until = {now} + :lease {seconds}
where key = :key and status = 'open' and coalesce(lease_until <= {now}, true)
  and created_at > {now} - :retry_for {seconds}
returning attempt;

-- name: mark_unattended
update effect_claim
set status = :status, outcome = :outcome
where key = :key and status = 'open' and coalesce(lease_until <= {now}, true)
returning 1;

-- name: renew
update effect_claim
set lease_until = {now} + :lease {seconds}
where key = :key and fence = :fence;

-- name: release
-- Gives up a lease without settling the claim.
update effect_claim
set status = :status, outcome = :outcome, fence = null, lease_until = null
where key = :key and fence = :fence and {chained};

-- name: sweep
update effect_claim
set fence = null, lease_until = null
where settled_at is null and lease_until <= {now}
returning 1;

-- name: lock_as_runner
-- A chain that settles a claim starts with one of these three locks. A runner must hold the lease,
-- an operator must wait until nobody does, and the provider may settle at any time.
select 1 from effect_claim where key = :key and fence = :fence {for_update};

-- name: lock_as_operator
select 1 from effect_claim
where key = :key and settled_at is null and coalesce(lease_until <= {now}, true)
{for_update};

-- name: lock_as_provider
select 1 from effect_claim where key = :key and settled_at is null {for_update};

-- name: settle
-- The pinned inputs and the actor are erased, since they may be personal data.
update effect_claim
set status = :status, outcome = :outcome, pinned = null, actor = null, fence = null,
    lease_until = null, settled_at = {now}
where key = :key and {chained}
returning 1;

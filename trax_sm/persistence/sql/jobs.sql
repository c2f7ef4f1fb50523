-- name: add_jobs (postgres)
insert into trax_job (id, queue, kind, name, subject, payload, owner, actor, due_at, attempts)
select * from json_to_recordset(:added) as job (
    id text, queue text, kind text, name text, subject text, payload text, owner text, actor text,
    due_at double precision, attempts bigint
)
where {chained}
on conflict (id) do update
set name = excluded.name, due_at = excluded.due_at, attempts = excluded.attempts,
    fence = null, code = null, message = null;

-- name: add_jobs (sqlite)
insert into trax_job (id, queue, kind, name, subject, payload, owner, actor, due_at, attempts)
select json_extract(value, '$.id'), json_extract(value, '$.queue'), json_extract(value, '$.kind'),
       json_extract(value, '$.name'), json_extract(value, '$.subject'),
       json_extract(value, '$.payload'), json_extract(value, '$.owner'),
       json_extract(value, '$.actor'), json_extract(value, '$.due_at'),
       json_extract(value, '$.attempts')
from json_each(:added)
where {chained}
on conflict (id) do update
set name = excluded.name, due_at = excluded.due_at, attempts = excluded.attempts,
    fence = null, code = null, message = null;

-- name: cancel_jobs (postgres)
delete from trax_job
where id = any (array(select json_array_elements_text(:cancelled))) and {chained};

-- name: cancel_jobs (sqlite)
delete from trax_job where id in (select value from json_each(:cancelled)) and {chained};

-- name: take_job
-- Leases the earliest due job, by postponing it to :until under a new fencing token. The `+ 0`
-- stops the planner from choosing the index on position over the index on due_at.
update trax_job
set due_at = :until, attempts = attempts + 1, fence = :fence
where position = (
    select position from trax_job
    where queue = :queue and due_at <= :now and position + 0 <= :last
    order by due_at, position
    limit 1
    {skip_locked}
)
returning id, queue, kind, name, subject, payload, owner, actor, due_at, attempts, fence;

-- name: last_position
select coalesce(max(position), 0) from trax_job;

-- name: end_back_off
-- Makes every job that has already been tried due now.
update trax_job set due_at = :now where queue = :queue and attempts > 0 and due_at > :now;

-- name: wake_job
update trax_job set due_at = :now where id = :id and due_at > :now;

-- name: reschedule_job
update trax_job
set due_at = :due_at, attempts = :attempts, fence = null, code = :code, message = :message
where id = :id and coalesce(fence, '') = :fence;

-- name: withdraw_job
delete from trax_job where id = :id and fence = :fence;

-- name: finish_job
delete from trax_job where id = :id returning 1;

-- name: convert_job
update trax_job set kind = :kind, payload = :payload where id = :id;

-- name: failed_jobs
select name, subject, code, message, id, attempts
from trax_job
where queue = :queue and code is not null
order by position
limit :limit;

-- name: dismiss_job
delete from trax_job where queue = :queue and id = :id and code is not null returning 1;

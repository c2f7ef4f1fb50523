-- Queued work moves to the store's one queue. There an effect's id is its idempotency key, so it
-- takes the key that its provider may already have seen.
insert into trax_job (id, queue, kind, name, subject, payload, due_at, attempts, code, message)
select case when kind = 'effect' then 'commits:' || system || ':' || name || ':' || subject
            else id end,
       'commits:' || system, kind, name, subject, saved,
       case when attempts = 0 then 0 else retry_at end, attempts, code, message
from trax_queue
order by position;

drop table trax_queue;

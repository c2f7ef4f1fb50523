-- name: read_tick
select payload from trax_job where id = :id;

-- name: add_tick
insert into trax_job (id, queue, kind, name, subject, payload, due_at)
values (:id, :queue, 'tick', :name, '', :payload, :due_at)
on conflict (id) do nothing;

-- name: move_tick
update trax_job set payload = :payload, due_at = :due_at where id = :id and payload = :old;

-- name: save_progress
update trax_job
set payload = :payload, due_at = :until
where id = :id and fence = :fence
returning 1;

-- name: untried_job
select 1 from trax_job
where queue = :queue and kind <> 'tick' and code is null and due_at is not null
  and position + 0 <= :last
limit 1;

-- name: finish_tick
update trax_job
set payload = :payload, due_at = :due_at, attempts = 0, fence = null, code = null, message = null
where id = :id and fence = :fence;

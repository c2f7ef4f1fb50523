-- name: mark
insert into trax_member (system, rule, subject)
values (:system, :rule, :subject)
on conflict do nothing;

-- name: unmark
delete from trax_member where system = :system and rule = :rule and subject = :subject returning 1;

-- name: marked
select subject
from trax_member
where system = :system and rule = :rule and subject > :after
order by subject
limit :limit;

-- name: count_join
update trax_system set joins = joins + 1 where name = :system;

-- name: isolation (postgres)
select current_setting('transaction_isolation');

-- name: isolation (sqlite)
select 'serializable';

-- name: forget_reasons (postgres)
update trax_job
set message = :message
where queue = :queue and due_at is null
  and subject in (select json_array_elements_text(:subjects));

-- name: forget_reasons (sqlite)
update trax_job
set message = :message
where queue = :queue and due_at is null and subject in (select value from json_each(:subjects));

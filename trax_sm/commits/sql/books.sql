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

-- name: link_jobs (postgres)
insert into trax_job_record (job, record, is_ticked)
select link ->> 0, link ->> 1, cast(link ->> 2 as boolean) from json_array_elements(:links) as link;

-- name: link_jobs (sqlite)
insert into trax_job_record (job, record, is_ticked)
select json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
from json_each(:links);

-- name: linked_records
select record, is_ticked from trax_job_record where job = :job;

-- name: unfinished_work
-- A declined effect stays listed, but is known to have done nothing. Any other job may have.
select id, kind, name, is_ticked
from trax_job_record join trax_job on id = job
where record = :record and coalesce(code, '') <> 'declined';

-- name: described
select name, system, shape, description from trax_shape;

-- name: describe
insert into trax_shape (name, system, shape, description)
values (:name, :system, :shape, :description)
on conflict (name) do update set description = excluded.description;

-- name: forget_shapes
delete from trax_shape where system = :system;

-- name: read_system
select version, releases, nevers from trax_system where name = :system;

-- name: write_system
insert into trax_system (name, version, releases)
values (:system, :version, :releases)
on conflict (name) do update set version = excluded.version, releases = excluded.releases;

-- name: write_nevers
update trax_system set nevers = :nevers where name = :system;

-- name: read_never
select definition from trax_never where system = :system and digest = :digest;

-- name: add_never
insert into trax_never (system, digest, definition)
values (:system, :digest, :definition)
on conflict (system, digest) do update set definition = excluded.definition;

-- name: read_effects
select shape from trax_effect where system = :system;

-- name: add_effect
insert into trax_effect (system, shape) values (:system, :shape) on conflict do nothing;

-- name: drop_effect
delete from trax_effect where system = :system and shape = :shape;

-- name: jobs_with_records
-- Each kind and name of job that holds a copy of a record, and whether it may hold those of others.
-- An effect may once its handler has read other records, is running, or has returned an act.
select name,
       kind <> 'effect'
       or exists (select 1 from trax_reading where claim = :claims || job.id)
       or exists (
           select 1 from effect_claim
           where key = :claims || job.id and (lease_until > {now} or status = 'done')
       ),
       count(*)
from trax_job as job
where queue = :queue and kind <> 'tick' and payload is not null
group by 1, 2;

-- name: attached_to_table
-- SQLite only: what would go with a table that is made anew.
select sql from sqlite_master
where tbl_name = :name and type in ('index', 'trigger') and sql is not null;

-- name: deleted_with_table
-- SQLite only: the tables whose rows would be changed by dropping this one.
select other.name
from sqlite_master as other, pragma_foreign_key_list(other.name) as link
where other.type = 'table' and lower(link."table") = :name and link.on_delete <> 'NO ACTION';

-- name: views_that_name
-- SQLite only. Postgres itself refuses to drop what a view reads.
select name from sqlite_master where type = 'view' and instr(sql, :text);

-- name: lock (postgres)
-- The transaction holds this lock, not the session, so it works behind a pooler. The number is
-- "trax" in ASCII.
select pg_advisory_xact_lock(1953653112);

-- name: lock (sqlite)
-- The transaction already holds the only write lock.
select 1;

-- name: find_ledger (postgres)
select 1 from pg_class where oid = to_regclass('trax_migration');

-- name: find_ledger (sqlite)
select 1 from sqlite_master where name = 'trax_migration';

-- name: create_ledger
create table if not exists trax_migration (
    package text not null,
    name    text not null,
    primary key (package, name)
);

-- name: applied
select name from trax_migration where package = :package;

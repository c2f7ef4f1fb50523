-- name: begin (postgres)
begin isolation level read committed;

-- name: begin (sqlite)
-- Takes the write lock now. Taking it at the first write would fail at once, without waiting.
begin immediate;

-- name: commit
commit;

-- name: rollback
rollback;

-- name: savepoint
savepoint trax_sm;

-- name: release_savepoint
release savepoint trax_sm;

-- name: rollback_to_savepoint
rollback to savepoint trax_sm;

-- name: add_file
insert into trax_file (id, owner, machine, draft, lineage, name, size, type, sha256, uploaded_at)
values (:file, :owner, :machine, :id, :lineage, :name, :size, :type, :sha256, :uploaded_at);

-- name: room_taken
-- The bytes that count against an owner's quota. A small file counts as :least bytes, so that the
-- quota limits the number of files too.
select cast(coalesce(sum(case when size > :least then size else :least end), 0) as bigint)
from trax_file
where owner = :owner and not is_kept;

-- name: read_files
select id, name, size, type, sha256, lineage, uploaded_at, is_kept
from trax_file
where owner = :owner and machine = :machine and draft = :id and id in ({files});

-- name: loose_files
-- The draft's files that are not kept, and so may be deleted once nothing refers to them.
select id, name, size, type, sha256, lineage, uploaded_at, is_kept
from trax_file
where owner = :owner and machine = :machine and draft = :id and not is_kept;

-- name: find_file
select 1 from trax_file where id = :file;

-- name: mark_files
update trax_file set is_kept = :is_kept
where owner = :owner and machine = :machine and draft = :id and id in ({files})
  and is_kept <> :is_kept and {chained};

-- name: forget_files
-- Deletes the rows, and queues a job to delete each file's bytes. That job names no owner, so it
-- can outlast an erasure.
insert into trax_job (id, queue, kind, name, subject, due_at)
select id, 'drafts:' || machine, 'file', 'delete', id, 0
from trax_file
where id in ({files}) and not is_kept and {chained}
on conflict (id) do nothing;
delete from trax_file where id in ({files}) and not is_kept and {chained};

-- name: erase_files
-- Like forget_files, for all of an owner's files whose drafts are gone, whether kept or not.
insert into trax_job (id, queue, kind, name, subject, due_at)
select id, 'drafts:' || machine, 'file', 'delete', id, 0
from trax_file
where {erased}
on conflict (id) do nothing;
delete from trax_job
where owner = :owner and kind = 'files'
  and queue = coalesce(:queue, queue) and subject = coalesce(:id, subject)
  and not exists (
      select 1 from snapshot_draft as live
      where live.owner = :owner and 'drafts:' || live.machine = queue and live.id = subject
  );
delete from trax_file where {erased};

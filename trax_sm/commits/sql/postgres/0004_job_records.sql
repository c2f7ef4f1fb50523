-- The records that each queued job is about, so that a tick does not repeat unfinished work.
create table trax_job_record (
    job       text collate "C" not null references trax_job (id) on delete cascade,
    record    text not null,    -- the record's id
    is_ticked boolean not null, -- whether the job comes from a tick's firing for this record
    primary key (job, record)
);

create index trax_job_record_record on trax_job_record (record);

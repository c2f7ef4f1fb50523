alter table snapshot_draft
    add revision  bigint not null default 0,  -- counts the writes of this row
    add set_aside text not null default '{}', -- JSON: the answers that left the path, by page
    add pages     text not null default '{}', -- JSON: when each page first and last changed
    add form_revisions text not null default '{}', -- JSON: when each form last changed and was cleared
    add last_step text,                       -- JSON: the step that issued the token
    add timers    text,                       -- JSON: when the state's timers started and are due
    add awaiting  text;                       -- JSON: the data of the Awaiting that a handler returned

create index snapshot_draft_state on snapshot_draft (machine, state, owner, id);

alter table effect_claim
    add schema_hash text,                     -- names the IR that the claim was made under
    add actor       text,                     -- who sent it, until it settles
    drop constraint effect_claim_status_check,
    add check (status in ('open', 'awaiting', 'stuck', 'done', 'declined'));

-- The IR of each release that has claimed an effect.
create table trax_machine (
    schema_hash text primary key,
    ir          text not null
);

create table trax_history (
    owner        text collate "C" not null,
    machine      text collate "C" not null,
    id           text collate "C" not null,
    revision     bigint not null,
    taken_at     double precision not null,   -- seconds since 1970, by the application's clock
    actor        text,
    trigger_name text,
    input        text,                        -- JSON
    source       text not null,
    target       text not null,
    version      bigint not null,
    page         bigint,                      -- identifies the page, until its answer is submitted
    primary key (owner, machine, id, revision)
);

create index trax_history_actor on trax_history (actor) where actor <> owner;

-- The job queue: work that must happen later, added in the transaction that causes it.
create table trax_job (
    position bigint generated always as identity primary key,
    id       text collate "C" not null unique,
    queue    text collate "C" not null,
    kind     text not null,
    name     text not null,
    subject  text not null,                   -- the id of the draft or record
    payload  text,                            -- JSON
    owner    text,
    actor    text,
    due_at   double precision,                -- seconds since 1970, by the application's clock; or never
    attempts bigint not null default 0,
    fence    text,                            -- the fencing token of the worker that took it last
    code     text,                            -- why the last attempt failed
    message  text
);

create index trax_job_due on trax_job (queue, due_at, position);
create index trax_job_tried on trax_job (queue) where attempts > 0;

insert into trax_job (id, queue, kind, name, subject, owner, due_at, attempts)
select key, 'drafts:' || machine, 'effect', effect, id, owner, 0, attempt
from effect_claim
where settled_at is null and machine is not null
order by created_at;

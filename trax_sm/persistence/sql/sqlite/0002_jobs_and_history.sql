-- The number of writes of this row.
alter table snapshot_draft add revision integer not null default 0;
-- JSON: the answers that left the path, by page.
alter table snapshot_draft add set_aside text not null default '{}';
-- JSON: when each page first and last changed.
alter table snapshot_draft add pages text not null default '{}';
-- JSON: when each form last changed, and when it was last cleared.
alter table snapshot_draft add form_revisions text not null default '{}';
-- JSON: the step that issued the token.
alter table snapshot_draft add last_step text;
-- JSON: when the state's timers started and are due.
alter table snapshot_draft add timers text;
-- JSON: the data of the Awaiting that a handler returned.
alter table snapshot_draft add awaiting text;

create index snapshot_draft_state on snapshot_draft (machine, state, owner, id);

-- SQLite cannot change a check, so the table is copied.
create table effect_claim_2 (
    key         text not null primary key,    -- the idempotency key
    status      text not null check (status in ('open', 'awaiting', 'stuck', 'done', 'declined')),
    attempt     integer not null,
    fence       text,                         -- the fencing token of the lease's holder
    lease_until real,
    -- The next six are null for run_once.
    owner       text,
    machine     text,
    id          text,
    version     integer,
    effect      text,
    pinned      text,                         -- JSON: what every attempt uses, until it settles
    outcome     text,                         -- JSON: a result, or why it was declined or is stuck
    created_at  real not null,
    settled_at  real,
    schema_hash text,                         -- names the IR that the claim was made under
    actor       text                          -- who sent it, until it settles
);

insert into effect_claim_2 select *, null, null from effect_claim;
drop table effect_claim;
alter table effect_claim_2 rename to effect_claim;
create index effect_claim_unsettled on effect_claim (key) where settled_at is null;
create index effect_claim_owner on effect_claim (owner) where owner is not null;

-- The IR of each release that has claimed an effect.
create table trax_machine (
    schema_hash text not null primary key,
    ir          text not null
);

create table trax_history (
    owner        text not null,
    machine      text not null,
    id           text not null,
    revision     integer not null,
    taken_at     real not null,               -- by the application's clock
    actor        text,
    trigger_name text,
    input        text,                        -- JSON
    source       text not null,
    target       text not null,
    version      integer not null,
    page         integer,                     -- identifies the page, until its answer is submitted
    primary key (owner, machine, id, revision)
);

create index trax_history_actor on trax_history (actor) where actor <> owner;

-- The job queue: work that must happen later, added in the transaction that causes it.
create table trax_job (
    position integer primary key autoincrement,
    id       text not null unique,
    queue    text not null,
    kind     text not null,
    name     text not null,
    subject  text not null,                   -- the id of the draft or record
    payload  text,                            -- JSON
    owner    text,
    actor    text,
    due_at   real,                            -- by the application's clock; null means never
    attempts integer not null default 0,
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

-- One row for each commit system.
create table trax_system (
    name     text primary key,
    version  integer not null,
    -- JSON: a digest of the shapes of each release that has opened this version.
    releases text not null,
    -- JSON: the digest of each never that all records obey, and whether commits must keep it so.
    nevers   text not null default '{}',
    -- Counts the commits made in a host's transaction.
    joins    integer not null default 0
);

-- The condition of each never, so that a release which lacks it can still test its commits.
create table trax_never (
    system     text not null,
    digest     text not null,
    definition text not null, -- JSON
    primary key (system, digest)
);

-- The shapes whose new records are each queued for a handler.
create table trax_effect (
    system         text not null,
    shape          text not null,
    attended_until real, -- until then, a worker is taken to be running the handler
    primary key (system, shape)
);

-- What the handler of an unsettled effect has read through its record's references.
create table trax_reading (
    claim    text not null references effect_claim (key) on delete cascade,
    question text not null,
    answer   text not null, -- JSON
    primary key (claim, question)
);

-- Effects that are over used to keep a copy of their record, or of the act that they returned.
update trax_job
set payload = null
where queue like 'commits:%' and kind = 'effect' and code in ('declined', 'malformed');

update effect_claim
set outcome = 'null'
where settled_at is not null
  and exists (
      select 1
      from (select 'once:commits:' || system || ':' || shape || ':' as prefix from trax_shape) as own
      where substr(key, 1, length(prefix)) = prefix
  )
  and not exists (select 1 from trax_job where id = substr(key, 6) and payload is not null);

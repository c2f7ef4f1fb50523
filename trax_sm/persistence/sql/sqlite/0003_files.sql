-- Each upload that is in storage, or on its way there.
create table trax_file (
    id          text not null primary key,
    owner       text not null,
    machine     text not null,
    draft       text not null,
    -- The start of the draft's token, which a later draft with the same id does not share.
    lineage     text not null,
    name        text not null,
    size        integer not null,
    type        text not null,
    sha256      text not null,
    -- Seconds since 1970, by the application's clock.
    uploaded_at real not null,
    -- Whether the application's own records may refer to it, so that it must outlive its draft.
    is_kept     integer not null default 0
);

create index trax_file_draft on trax_file (owner, machine, draft);

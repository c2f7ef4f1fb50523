"""Taking files, who may name and read them, and how long they live."""

import hashlib
import io
import json
import sqlite3
import stat
import uuid
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest
from django.core.files.storage import FileSystemStorage

from tests.persistence.harness import outcome
from tests.persistence.repair import PDF, PNG, Claiming, Sent, attach, repair
from trax_sm import DefinitionError, MachineBuilder
from trax_sm.persistence import (
    Awaiting,
    Declined,
    Drafts,
    Uploads,
    erase_owner,
    open_store,
    purge_drafts,
)
from trax_sm.persistence.drafts import file_tracking
from trax_sm.persistence.files.examining import plain_name
from trax_sm.persistence.files.storages import Folder

DAY = timedelta(days=1, seconds=1)
EFFECTS = {"post": lambda call: Awaiting()}


class Office:
    """Drafts whose files go into a folder that the test can look in."""

    def __init__(self, host, folder):
        self.host, self.folder = host, folder
        self.configure()

    def configure(self, uploads=None, **options):
        uploads = uploads or Uploads(self.folder)
        self.drafts = self.host.drafts(repair, effects=EFFECTS, uploads=uploads, **options)

    def start(self, owner="ada", id="a"):
        draft = self.drafts.at(owner, "repair", id)
        draft.start()
        draft.advance("about", {"has_quote": True})
        return draft

    def answered(self, *key):
        draft = self.start(*key)
        reference = attach(draft).reference
        assert draft.advance("quote", {"scan": reference}).ok
        return draft, reference

    def stored(self, after=timedelta(0)):
        """The ids in storage, once the worker has caught up."""
        self.host.pass_time(after)
        assert self.drafts.recover().failed == 0
        return {path.name for path in self.folder.glob("*")}


@pytest.fixture
def office(sync_host, tmp_path):
    return Office(sync_host, tmp_path / "files")


@pytest.fixture
def alone(tmp_path):
    """A draft on SQLite, for what does not depend on the database."""
    with open_store(f"sqlite:///{tmp_path / 'one.db'}") as store:

        def draft(uploads=None):
            handle = Drafts(store, [repair], EFFECTS, uploads=uploads).at("ada", "repair", "a")
            handle.start()
            return handle

        yield draft


def test_a_file_is_stored_named_and_read_back(host, tmp_path):
    office = Office(host, tmp_path / "files")
    draft, reference = office.answered()
    assert reference == {
        "id": reference["id"],
        "name": "quote.pdf",
        "size": len(PDF),
        "type": "application/pdf",
        "sha256": hashlib.sha256(PDF).hexdigest(),
    }
    upload = repair.read(draft.load().snapshot).quote.scan
    opened = draft.open_file(upload)
    with opened.file, Uploads(office.folder).open(upload) as for_staff:
        assert (opened.upload, opened.file.read(), for_staff.read()) == (upload, PDF, PDF)
    assert office.stored(after=DAY * 9) == {upload.id}
    assert host.jobs() == []


@pytest.mark.parametrize(
    ("content", "name", "code", "message"),
    [
        (b"", "a.pdf", "guard-failed", "That file is empty. Choose another."),
        (PDF.ljust(2001), "a.pdf", "too-large", "Choose a file of at most 0.002 MB."),
        (PDF, "a.exe", "guard-failed", "Choose a file of one of these types: PDF, JPEG, JPG, PNG."),
        (PDF, "pdf", "guard-failed", "Choose a file of one of these types"),
        (b"GIF89a", "a.png", "guard-failed", "Choose a file of one of these types"),
        (b"<html>", "a.pdf", "guard-failed", "That file is damaged, or is not of the type"),
    ],
)
def test_a_file_that_its_field_does_not_take_is_not_stored(
    alone, tmp_path, content, name, code, message
):
    refused = attach(alone(), content, name)
    assert (refused.code, refused.issues[0].path) == (code, ("scan",))
    assert refused.message.startswith(f"Quote: {message}")
    assert not (tmp_path / "one.db-uploads").exists()


@pytest.mark.parametrize(
    ("content", "name", "field", "type"),
    [
        (PDF.ljust(2000), "SCAN.PDF", "scan", "application/pdf"),
        (b"\xef\xbb\xbf\r\n" + PDF, "a.pdf ", "scan", "application/pdf"),
        (PNG, "photo.jpeg", "scan", "image/png"),
        (b"<script>", "a.html", "extras", "application/x.html"),
        (b"text", "README", "extras.3", "application/octet-stream"),
    ],
)
def test_the_server_works_out_the_type(alone, content, name, field, type):
    assert attach(alone(), content, name, field).upload.type == type


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("C:\\fakepath\\Tŷ  Mawr.pdf", "Tŷ Mawr.pdf"),
        ("../../etc/passwd", "passwd"),
        ("Ty\u0302.pdf", "Tŷ.pdf"),
        ("a\u202efdp.exe", "afdp.exe"),
        ("a\r\n\0\ud800.pdf", "a.pdf"),
        ("..", "file"),
        ("x" * 5000 + ".pdf", "x" * 234 + "…" + "x" * 16 + ".pdf"),
    ],
    ids=range(7),
)
def test_a_name_is_made_plain(given, kept):
    assert plain_name(given) == kept


def test_only_a_field_that_takes_a_file_takes_one(alone):
    draft = alone()
    places = [("quote", "scan.id"), ("quote", "extras.x"), ("about", "has_quote"), ("no", "scan")]
    codes = [draft.upload(*place, "a.pdf", io.BytesIO(PDF)).code for place in places]
    assert codes == [*["malformed"] * 3, "no-transition"]
    draft.advance("about", {"has_quote": False})
    draft.advance("Submit")
    assert attach(draft).code == "draft-committed"


def test_a_reference_must_be_this_drafts_and_unchanged(office):
    draft, own = office.answered()
    fresh = attach(draft).reference
    forged = [
        office.answered("eve", "a")[1],
        office.answered("ada", "b")[1],
        {**own, "id": f"trax-file-{uuid.uuid4().hex}"},
        *({**true, "size": 1} for true in (own, fresh)),
        *({**own, key: value} for key, value in [("name", "b.pdf"), ("type", "image/png")]),
        {**own, "sha256": "0" * 64},
    ]
    before = draft.load()
    for reference in forged:
        refused = draft.advance("quote", {"scan": own, "extras": [fresh, reference]})
        assert [(i.path, i.code) for i in refused.issues] == [(("extras", 1), "reference")]
        assert draft.send("Post", {"cover": reference}, token=before.token).code == "guard-failed"
        for has_quote in (True, False):  # Off the path, it would be set aside.
            wire = json.loads(repair.serialize(before.snapshot))
            wire["context"]["about"]["has_quote"] = has_quote
            wire["context"]["quote"]["scan"] = reference
            assert draft.save(json.dumps(wire), token=before.token).code == "invalid-context"
    assert draft.load() == before


def test_a_later_draft_with_the_same_id_cannot_name_the_earlier_ones_file(office):
    draft, reference = office.answered()
    draft.discard()
    assert office.start().advance("quote", {"scan": reference}).code == "guard-failed"
    assert office.stored() == set()


def test_only_its_draft_opens_a_file(office):
    _, reference = office.answered()
    for other in (office.start("eve", "a"), office.start("ada", "b")):
        other.keep_form("quote", {"scan": reference})
        for call in (other.open_file, other.keep_file, other.release_file):
            assert call(reference["id"]).code == call("../trax.db\0").code == "not-found"
        other.discard()
    assert office.stored(after=DAY) == {reference["id"]}
    with pytest.raises(FileNotFoundError):
        Uploads(office.folder).open("../trax.db")


def test_a_file_that_is_never_named_lives_for_a_day(office):
    draft = office.start()
    before, id = draft.load(), attach(draft).upload.id
    assert office.stored(after=DAY / 2) == {id}
    assert office.stored(after=DAY / 2) == set()
    assert (draft.load().token, draft.open_file(id).code) == (before.token, "not-found")


def test_a_form_and_a_set_aside_answer_each_keep_a_file(office):
    draft, set_aside = office.answered()
    assert draft.advance("about", {"has_quote": False}).set_aside
    in_form = attach(draft).reference
    draft.keep_form("quote", {"scan": json.dumps(in_form)})
    assert office.stored(after=DAY) == {set_aside["id"], in_form["id"]}
    assert draft.advance("Submit").ok
    assert office.stored(after=DAY) == set()


def test_a_replaced_file_can_be_named_again_for_a_day(office):
    draft, first = office.answered()
    office.stored(after=DAY)
    second = attach(draft).reference
    draft.advance("quote", {"scan": second})
    office.stored(after=DAY / 2)
    assert draft.advance("quote", {"scan": first}).ok
    assert office.stored(after=DAY) == {first["id"]}
    assert draft.advance("quote", {"scan": second}).message == "Upload this file again."


def test_a_step_that_races_the_tidying_never_names_a_deleted_file(office, monkeypatch):
    draft = office.start()
    reference, read_files = attach(draft).reference, file_tracking.read_files

    def read_and_then_lose_them(*arguments):
        found = yield from read_files(*arguments)
        assert office.stored(after=DAY) == set()
        return found

    monkeypatch.setattr(file_tracking, "read_files", read_and_then_lose_them)
    assert draft.advance("quote", {"scan": reference}).code == "guard-failed"


def test_a_purged_draft_takes_its_files(office):
    office.answered()[0].advance("Submit")
    purge_drafts(office.host.admin, idle_for=timedelta(0))
    assert office.drafts.recover().files == 1
    assert (office.stored(), office.host.jobs()) == (set(), [])


@pytest.mark.parametrize("hook", ["on_enter", "after_enter", None])
def test_a_file_that_the_host_may_have_recorded_stays_until_it_is_released(office, hook):
    if hook:
        office.configure(**{hook: {Sent: lambda entry: None}})
    draft, reference = office.answered()
    attach(draft)
    if not hook:
        assert draft.keep_file(reference["id"]).ok
    assert draft.advance("Submit").ok and draft.advance("Restart").ok and draft.discard().ok
    assert office.stored(after=DAY) == {reference["id"]}
    assert draft.release_file(reference["id"]).ok
    assert office.stored(after=DAY) == set()


def test_a_file_in_an_effects_request_is_kept_for_the_hosts_record(office):
    uploads, effects = Uploads(office.folder), {"post": lambda call: {}}
    office.drafts = office.host.drafts(repair, effects=effects, uploads=uploads)
    draft = office.start()
    cover = draft.upload("Post", "cover", "cover.txt", io.BytesIO(b"Dear")).reference
    assert draft.send("Post", {"cover": cover}, token=draft.load().token).ok
    assert office.stored(after=DAY) == {cover["id"]}


def test_a_file_is_still_its_drafts_after_a_migration_changes_the_token(office):
    flow = MachineBuilder("repair", version=2, initial=Claiming())
    section = flow.journey(Claiming).section("all", "Your claim")
    section.page("about", "About")
    section.page("quote", "Your quote")
    flow.migration(from_version=1).drop("about")
    old = office.start()
    token, reference = old.load().token, attach(old).reference
    office.drafts = office.host.drafts(flow.build(), uploads=Uploads(office.folder))
    draft = office.drafts.at("ada", "repair", "a")
    assert draft.load().token != token
    later = attach(draft).reference
    assert draft.advance("quote", {"scan": reference, "extras": [later]}).ok


def test_a_release_is_rolled_back_with_the_hosts_transaction(office):
    draft, reference = office.answered()
    assert draft.keep_file(reference["id"]).ok and draft.discard().ok
    path = office.host.url.removeprefix("sqlite:///")
    connect = psycopg.connect if path == office.host.url else sqlite3.connect
    with closing(connect(path)) as connection:
        joined = office.drafts.using(connection).at("ada", "repair", "a")
        with joined.open_file(reference["id"]).file as file:
            assert file.read() == PDF
        assert joined.release_file(reference["id"]).ok
        assert attach(joined).code == "effect-bound"
        connection.rollback()
    assert office.stored(after=DAY) == {reference["id"]}


def test_a_pending_draft_keeps_its_files_and_is_not_written(office):
    draft, reference = office.answered()
    cover = draft.upload("Post", "cover", "cover.txt", io.BytesIO(b"Dear")).reference
    assert draft.send("Post", {"cover": cover}, token=draft.load().token).pending
    assert attach(draft).code == "effect-in-progress"
    erase_owner(office.host.admin, "ada")
    before = office.host.sql("select revision from snapshot_draft")
    assert office.stored(after=DAY) == {reference["id"], cover["id"]}
    assert office.host.sql("select revision from snapshot_draft") == before


def test_erasing_an_owner_takes_even_the_files_that_the_host_keeps(office):
    _, others = office.answered("eve")
    draft, reference = office.answered("ada-lovelace")
    draft.keep_file(reference["id"])
    attach(draft, name="diagnosis.pdf")
    erase_owner(office.host.admin, "ada-lovelace")
    assert "lovelace" not in office.host.everything()
    assert "diagnosis" not in office.host.everything()
    assert office.stored() == {others["id"]}


def test_an_owner_has_a_quota_in_which_a_small_file_counts_too(office):
    office.configure(Uploads(office.folder, quota=150_000))
    draft = office.start()
    assert [outcome(attach(draft)) for _ in range(3)] == ["ok", "ok", "too-large"]
    assert attach(office.start("eve")).ok


class Faulty(Folder):
    def __init__(self, path, after_saving):
        super().__init__(path)
        self.after_saving = after_saving

    def save(self, name, content):
        super().save(name, content)
        self.after_saving()


def test_bytes_that_a_failure_leaves_behind_are_deleted(office):
    office.configure(Uploads(Faulty(office.folder, lambda: 1 / 0)))
    assert attach(office.start()).code == "unavailable"
    assert (len(office.stored()), office.stored(after=DAY)) == (1, set())


def test_an_upload_that_an_erasure_overtakes_leaves_nothing(office):
    office.configure(Uploads(Faulty(office.folder, lambda: erase_owner(office.host.admin, "ada"))))
    assert attach(office.start()).code == "not-found"
    assert list(office.folder.iterdir()) == []


def test_a_scanner_sees_the_bytes_first_and_nothing_passes_if_it_fails(host, tmp_path):
    def scan(upload, file):
        if b"virus" in file.read():
            raise Declined(f"{upload.name} has a virus.")
        return {"down.pdf": lambda: 1 / 0, "vague.pdf": bool}.get(upload.name, lambda: None)()

    async def scan_async(upload, file):
        return scan(upload, file)

    office = Office(host, tmp_path / "files")
    office.configure(Uploads(office.folder, scan=scan_async if host.is_async else scan))
    draft = office.start()
    infected = attach(draft, PDF + b"virus")
    assert (infected.code, infected.issues[0].message) == ("declined", "quote.pdf has a virus.")
    assert {attach(draft, name=name).code for name in ("down.pdf", "vague.pdf")} == {"unavailable"}
    clean = attach(draft).upload.id
    assert (office.stored(), (office.folder / clean).read_bytes()) == ({clean}, PDF)


@pytest.mark.parametrize("kind", ["folder", "fsspec", "django"])
def test_each_storage_saves_opens_and_deletes(alone, tmp_path, kind):
    bucket, djangos = f"memory://{uuid.uuid4().hex}/uploads", FileSystemStorage(tmp_path)
    uploads = Uploads({"folder": tmp_path, "fsspec": bucket, "django": djangos}[kind])
    upload = attach(alone(uploads)).upload
    with uploads.open(upload) as file:
        assert file.read() == PDF
    for _ in range(2):
        uploads.storage.delete(upload.id)
    with pytest.raises(FileNotFoundError):
        uploads.open(upload)


def test_by_default_files_go_into_a_private_folder_beside_sqlite(alone, tmp_path):
    file = tmp_path / "one.db-uploads" / attach(alone()).upload.id
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]


def test_any_other_database_must_be_told_where_files_go(postgres_url):
    for url in (postgres_url, "sqlite:///:memory:"):
        with open_store(url) as store, pytest.raises(DefinitionError, match="uploads=Uploads"):
            Drafts(store, [repair], EFFECTS)

"""The client's reducer keeps its promises under any schedule, against a faithful stand-in."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime

from fastapi import FastAPI
from fastapi.testclient import TestClient

from tests.browser.client.booking import RELEASES
from tests.browser.client.simulation import simulate
from tests.http.shop import header_owner
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, Awaiting, Declined, open_async_store

# Each breaks one promise: its number, a file of the client, some of its text, and a replacement.
MUTATIONS = [
    (1, "core/calls.ts", "isDecision && mayHaveMissedChange(turn, call)", "false"),
    (2, "core/selectors.ts", "steps: placed", "steps: []"),
    (2, "core/handover.ts", "migrateUnsent(document, found)", "{ unsent: found, dropped: [] }"),
    (2, "core/calls.ts", "if (isOwnerInDoubt(turn))", "if (false)"),
    (3, "core/requests.ts", 'phase: "checking" }', 'phase: "queued" }'),
    (
        4,
        "core/steps.ts",
        "isSave || lastStep?.requestId === step.id;",
        "true; lastStep.token = step.token;",
    ),
    (4, "core/clearing.ts", "? 0 : revision", "? revision : revision"),
    (4, "core/decisions.ts", "revisionSeen(queued.knownForms, draft)", "undefined"),
    (4, "core/clearing.ts", "if (leavesOut(", "if (false && leavesOut("),
    (5, "core/selectors.ts", "if (state.steps.length || typingToSave(state).length)", "if (false)"),
    (6, "clock.ts", "offset = serverTime - Date.now();", ""),
]

# A run that never met one of these would have left a part of the client untried.
OUTCOMES_TO_MEET = {
    "send ok",
    "send declined",
    "advance conflict",
    "forms conflict",
    "forms schema-mismatch",
    "snapshot ok",
    "snapshot conflict",
    "DELETE ok",
}


def test_the_simulation_finds_each_promise_that_is_broken_on_purpose():
    runs = [{"schedules": 5000, "shrinks": False, "mutation": change} for _, *change in MUTATIONS]
    found = [str(result["violation"]).split(": ")[1:2] for result in simulate(*runs)]
    assert found == [[f"Promise {number}"] for number, *_ in MUTATIONS]


def test_every_promise_is_kept_and_the_real_router_answers_as_the_stand_in_did(tmp_path):
    [result] = simulate({"schedules": 400, "transcripts": 40})
    assert result["violation"] is None, result["moves"]
    assert set(result["answers"]) > OUTCOMES_TO_MEET

    replay = Replay(f"sqlite:///{tmp_path / 'replay.db'}")
    with TestClient(replay.app) as client:
        for number, transcript in enumerate(result["transcripts"]):
            replay.run(client, f"draft-{number}", transcript)


class Replay:
    """Asks the real router what the stand-in was asked, with real tokens and owner tags."""

    def __init__(self, url):
        @asynccontextmanager
        async def lifespan(app):
            async with await open_async_store(url) as store:
                effects = {"charge": self.charge}
                self.releases = [
                    AsyncDrafts(store, [machine], effects, clock=self.now) for machine in RELEASES
                ]
                yield

        self.app = FastAPI(lifespan=lifespan)
        self.app.include_router(drafts_router(lambda: self.drafts, owner=header_owner))
        self.keys, self.tags = {}, {}

    def now(self):
        return datetime.fromtimestamp(self.entry["time"] / 1000, UTC)

    async def charge(self, call):
        self.keys[call.owner], effect = call.key, self.entry["effect"]
        if effect == "declined":
            raise Declined("No funds.")
        if effect == "delivery-failed":
            raise ConnectionError
        return Awaiting({"url": "/confirm"}) if effect == "awaiting" else effect

    def run(self, client, id, transcript):
        tokens, self.drafts = {}, self.releases[0]
        for self.entry in transcript:
            if self.entry.get("deploys"):
                self.drafts = self.releases[1]
                continue
            owner = self.entry["owner"]
            if (outcome := self.entry.get("outcome")) is not None:
                outcome = Declined("No funds.") if outcome == "declined" else outcome
                assert client.portal.call(self.drafts.settle, self.keys[owner], outcome).ok
            else:
                real = self.ask(client, id, owner, tokens.setdefault(owner, {}))
                self.compare(real, tokens[owner])

    def ask(self, client, id, owner, tokens):
        asked = self.entry["asked"]
        query, body = dict(asked["query"]), asked.get("body")
        if "ownerTag" in query:
            query["ownerTag"] = self.tags[query["ownerTag"]]
        if "token" in query:
            query["token"] = tokens.get(query["token"], "another owner's")
        if asked["path"][:1] in (["advance"], ["send"], ["snapshot"]):
            body = body | {"token": tokens.get(body["token"], "another owner's")}
        path = "/".join(["/booking", id, *asked["path"]])
        headers = {"X-Owner": owner}
        if "schemaHash" in asked:
            headers["Trax-Schema"] = asked["schemaHash"]
        return client.request(
            asked["method"], path, params=query, json=body, headers=headers
        ).json()

    def compare(self, real, tokens):
        answer = self.entry["answer"]
        assert real.get("code") == answer.get("code"), self.entry
        real, simulated = real.get("current", real), answer.get("draft")
        if simulated:
            last = simulated["lastStep"]
            simulated = simulated | {
                "token": tokens.setdefault(simulated["token"], real["token"]),
                "ownerTag": self.tags.setdefault(simulated["ownerTag"], real["ownerTag"]),
                "lastStep": last and last | {"token": tokens[last["token"]]},
            }
        assert real == simulated, self.entry

"""The client's reducer keeps its promises under any schedule, against a faithful model."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime

from fastapi import FastAPI
from fastapi.testclient import TestClient

from tests.browser.booking import booking
from tests.browser.model import run_model
from tests.http.shop import header_owner
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, Awaiting, Declined, open_async_store

# For each promise, a file of the client, some of its text, and a change that breaks the promise.
MUTATIONS = {
    1: ["core/calls.ts", "!isWeighty || !isBlind(turn, call)", "true"],
    2: ["core/standing.ts", "steps: placed", "steps: []"],
    3: ["core/requests.ts", 'phase: "checking" }', 'phase: "queued" }'],
    4: [
        "core/steps.ts",
        "!!step.saves || lastStep?.requestId === step.id;",
        "true; lastStep.token = step.token;",
    ],
    5: [
        "core/standing.ts",
        'if (state.steps.length || typingToSave(state).length) return "saving";',
        "",
    ],
    6: ["clock.ts", "offset = serverTime - Date.now();", ""],
}


def test_the_model_finds_each_promise_that_is_broken_on_purpose():
    runs = [{"schedules": 5000, "shrinks": False, "mutation": each} for each in MUTATIONS.values()]
    found = [str(result["violation"]).split(": ")[1:2] for result in run_model(*runs)]
    assert found == [[f"Promise {number}"] for number in MUTATIONS]


def test_every_promise_is_kept_and_the_real_router_answers_as_the_model_did(tmp_path):
    [result] = run_model({"schedules": 400, "transcripts": 40})
    assert result["violation"] is None, result["moves"]
    assert {"send ok", "send declined", "advance conflict", "forms conflict"} < set(
        result["answers"]
    )

    replay = Replay(f"sqlite:///{tmp_path / 'replay.db'}")
    with TestClient(replay.app) as client:
        for number, transcript in enumerate(result["transcripts"]):
            replay.run(client, f"draft-{number}", transcript)


class Replay:
    """Asks the real router what the model was asked, with real tokens and tags in their places."""

    def __init__(self, url):
        @asynccontextmanager
        async def lifespan(app):
            async with await open_async_store(url) as store:
                self.drafts = AsyncDrafts(store, [booking], {"charge": self.charge}, clock=self.now)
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
        tokens = {}
        for self.entry in transcript:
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
        if asked["path"][:1] in (["advance"], ["send"]):
            body = body | {"token": tokens.get(body["token"], "another owner's")}
        path = "/".join(["/booking", id, *asked["path"]])
        headers = {"X-Owner": owner}
        return client.request(
            asked["method"], path, params=query, json=body, headers=headers
        ).json()

    def compare(self, real, tokens):
        answer = self.entry["answer"]
        assert real.get("code") == answer.get("code"), self.entry
        real, modelled = real.get("current", real), answer.get("draft")
        if modelled:
            last = modelled["lastStep"]
            modelled = modelled | {
                "token": tokens.setdefault(modelled["token"], real["token"]),
                "ownerTag": self.tags.setdefault(modelled["ownerTag"], real["ownerTag"]),
                "lastStep": last and last | {"token": tokens[last["token"]]},
            }
        assert real == modelled, self.entry

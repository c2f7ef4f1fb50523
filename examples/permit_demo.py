"""A stored journey on SQLite: answered page by page, changed, and submitted.

Run it from the checkout as `python -m examples.permit_demo`.
"""

import tempfile

from machines.permit.permit import permit
from trax_sm.persistence import Draft, DraftHandle, Drafts, open_store

ANSWERS: dict[str, object] = {
    "before_you_start": {},
    "organiser": {"name": "Mill Lane residents", "kind": "person"},
    "contact": {"phone": "01632 960000"},
    "event": {"title": "Summer street party", "attendance": 300},
    "dates": {"first_day": "2030-07-06", "last_day": "2030-07-06"},
    "venue": {"kind": "street", "address": "Mill Lane"},
    "closure": {"day": "2030-07-06", "is_bus_route": True},
    "diversion": {"route": "By Station Road"},
    "activities": {"chosen": ["stalls"]},
    "stalls": {"items": [{"trader": "Plants"}, {"trader": "Cakes", "sells_food": True}]},
    "hygiene": {"lowest_rating": 5},
    "declaration": {"is_true": True},
}


def answer(application: DraftHandle, page: str, given: object) -> Draft:
    draft = application.advance(page, given)
    assert draft.ok, draft
    progress, fee = permit.progress(draft.snapshot), draft.snapshot.context["fee_cents"]
    aside = f"; set aside: {', '.join(draft.set_aside)}" if draft.set_aside else ""
    print(f"  {page:<18}next: {progress.next or 'nothing':<14}fee {fee:>5}{aside}")
    return draft


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, open_store(f"sqlite:///{folder}/p.db") as store:
        application = Drafts(store, [permit]).at("user-1", "permit", "1")
        draft = application.start()
        assert draft.ok
        print("A journey asks only the pages that the answers call for:")
        while page := permit.progress(draft.snapshot).next:
            draft = answer(application, page, ANSWERS[page])

        print("The party moves to a park, and then back to the street:")
        answer(application, "venue", {"kind": "park", "address": "Mill Park"})
        draft = answer(application, "venue", ANSWERS["venue"])
        refused = application.advance("Submit")
        assert not refused.ok
        print(f"  {'Submit':<18}{refused.code}: {refused.message}")

        print("Its pages come back filled in:")
        while page := permit.progress(draft.snapshot).next:
            draft = answer(application, page, draft.prefill(page))
        submitted = application.advance("Submit")
        assert submitted.ok
        print(f"  {'Submit':<18}{submitted.snapshot.state}")


if __name__ == "__main__":
    main()

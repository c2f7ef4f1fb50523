"""A system whose conditions read their records in every way that the runtime must trace back."""

from datetime import date, timedelta

from pydantic import Field

from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse, parts


class Team(Act):
    name: str
    goal: int
    handicap: float = 2.0
    players: list["Player"] = parts("team")


class Player(Shape):
    name: str
    until: date
    team: Team | None = None
    score: int = 0
    shirt: str | None = None
    gifts: list["Gift"] = inverse("player")


class Gift(Act):
    player: Player | None
    worth: int


class Freeze(Act): ...


class Note(Shape):
    what: str
    name: str
    on: date


class Draft(Act, transient=True):
    picks: list["Pick"] = parts("draft")


class Pick(Act, transient=True):
    draft: Draft = Field(init=False)
    name: str


class Move(Act, transient=True):
    player: Player
    team: Team | None


class Score(Act, transient=True):
    player: Player
    points: int


class Dress(Act, transient=True):
    player: Player
    shirt: str | None


class Renew(Act, transient=True):
    player: Player
    days: int


class Retire(Act, transient=True):
    player: Player


class Disband(Act, transient=True):
    team: Team


league = SystemBuilder(
    "league",
    [Team, Player, Gift, Freeze, Note, Draft, Pick, Move, Score, Dress, Renew, Retire, Disband],
    zone="UTC",
)
league.never(Player, lambda player: player.score > 9, "Nobody is that good.")
league.never(Team, lambda team: len(team.players) > 4, "The team is full.")
league.never(Move, lambda move: move.player.team == move.team, "That is no move.")


@league.when(Pick)
def sign(pick):
    Player(name=pick.name, until=today() + timedelta(days=len(pick.draft.picks)))


@league.when(Move)
def move(move):
    move.player.team = move.team


@league.when(Score)
def score(score):
    score.player.score += score.points * score.points // score.points  # Fails for 0.


@league.when(Dress)
def dress(dress):
    dress.player.shirt = dress.shirt


@league.when(Renew)
def renew(renew):
    renew.player.until = today() + timedelta(days=renew.days)


@league.when(Retire)
def retire(retire):
    delete(retire.player)


@league.when(Disband)
def disband(disband):
    delete(disband.team)


@league.when(Team, lambda team: sum(player.score for player in team.players) >= team.goal)
def raise_the_goal(team):
    team.goal += 3


@league.when(Player, lambda player: player.score > 4, on="daily")
def fade(player):
    player.score -= 2


def note(declare, what, *subject, **timing):
    def body(record):
        Note(what=what, name=record.name, on=today())

    declare(*subject, **timing)(body)


def has_twin(me):
    return any(p.shirt == me.shirt and p.team == me.team and p != me for p in every(Player))


def has_gifts(team):
    return any(g.player is not None and g.player.team == team for g in every(Gift))


def has_a_rival(me):
    team = me.team if me.score > 0 else None
    return any(p.team == team and p.shirt == "red" for p in every(Player))


def is_alone_in_shirt(me):
    return all(p.shirt != me.shirt or p == me for p in every(Player))


WATCHED = {
    "twin": (Player, has_twin),
    "gifted": (Team, has_gifts),
    "unique": (Player, lambda p: p.shirt is not None and is_alone_in_shirt(p)),
    "free": (Player, lambda p: p.team is None),
    "crowded": (Player, lambda p: p.team is not None and len(p.team.players) > 2),
    "ambitious": (Player, lambda p: isinstance(p.team, Team) and p.team.goal > 5),
    "frozen": (Player, lambda p: p.score > 1 and len(every(Freeze)) % 2 == 1),
    "spoilt": (Team, lambda t: sum(g.worth for p in t.players for g in p.gifts) > 3),
    "matched": (Player, lambda p: p.score in [g.worth for g in every(Gift)]),
    "rivalled": (Player, has_a_rival),
    "level": (Team, lambda t: any(p.score == t.handicap for p in every(Player))),
    "best": (Player, lambda p: p.score > 0 and all(o.score <= p.score for o in every(Player))),
}
for what, watched in WATCHED.items():
    note(league.when, f"is {what}", *watched)
    note(league.when_leaving, f"was {what}", *watched)

signed = league.refinement(Player, lambda player: player.until >= today())
note(league.when_leaving, "expired", signed, on=["commit", "daily"])
note(league.when_leaving, "found expired", signed, on="daily")
note(league.when, "in debt", Player, lambda player: player.score < 0, after_commit=True)
note(league.when_leaving, "undressed", Player, lambda player: player.shirt, after_commit=True)
note(league.when_deleted, "retired", Player, lambda player: player.score >= 0)
note(league.when_deleted, "disbanded", Team, after_commit=True)

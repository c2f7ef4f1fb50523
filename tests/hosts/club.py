"""A flow whose submission becomes one of the site's own rows: a group."""

from django.contrib.auth.models import Group

from trax_sm import MachineBuilder, State, Trigger
from trax_sm.django import django_store
from trax_sm.persistence import Drafts


class Naming(State):
    name: str = "Chess"


class Founded(Naming): ...


class Paid(Naming): ...


class Rename(Trigger):
    name: str


class Found(Trigger): ...


class Pay(Trigger): ...


flow = MachineBuilder("club", initial=Naming(), committed=[Founded, Paid])
flow.on(Naming, Rename).to(Naming)
flow.on(Naming, Found).to(Founded)
flow.on(Naming, Pay).effect("charge").to(Paid)
club = flow.build()


def record(entry):
    Group.objects.create(name=entry.state.name)


def clubs(hook=record, charge=lambda call: {}, **options):
    hooks = {Founded: hook, Paid: hook}
    return Drafts(django_store(), [club], {"charge": charge}, on_enter=hooks, **options)


def started(drafts, owner="one", id="a"):
    draft = drafts.at(owner, "club", id)
    assert draft.start().ok
    return draft


def stored(draft):
    """The draft's state, and the site's rows."""
    return draft.load().snapshot.state, list(Group.objects.values_list("name", flat=True))

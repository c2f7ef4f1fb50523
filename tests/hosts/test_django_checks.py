"""`manage.py check` compares the site's machines with their last export."""

from pathlib import Path
from typing import Annotated, Literal

import pytest
from django.core.checks import run_checks
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.test import override_settings
from pydantic import BaseModel, Field, create_model

from tests.persistence.test_forgotten_renames import Registration, release
from tests.persistence.test_paid_amounts import Next, Pay, shop
from tests.support import django_site
from trax_sm import MachineBuilder, Money, State
from trax_sm.cli import main
from trax_sm.codegen.json_text import ir_text
from trax_sm.django import django_store
from trax_sm.persistence import Drafts


@pytest.fixture
def checked(tmp_path, monkeypatch):
    """Exports one machine, deploys another, and gives what the check says."""
    monkeypatch.chdir(tmp_path)

    def check(exported, deployed):
        if exported:
            Path("source.ir.json").write_text(ir_text(exported.ir))
            with pytest.raises(SystemExit, match="0"):
                main(["export", "source.ir.json"])
        drafts = Drafts(django_store(), [deployed], effects={"charge": lambda call: Pay()})
        monkeypatch.setattr(django_site, "drafts", drafts)
        return [message.msg for message in run_checks(tags=["trax_sm"])]

    return check


def holding(version=1, **fields):
    form = create_model("Form", __base__=State, **fields)
    flow = MachineBuilder("form", version=version, initial=form())
    flow.on(form, Next).to(form)
    return flow.build()


class Card(BaseModel):
    kind: Literal["card"]
    number: str


class Cash(BaseModel):
    kind: Literal["cash"]


class Cheque(BaseModel):
    kind: Literal["cheque"]
    bank: str


def one_of(union):
    return (Annotated[union, Field(discriminator="kind")] | None, None)


def test_a_new_price_with_no_new_version_fails_the_command(checked):
    assert "Paid has changed in lines, total, but the version is still 1." in checked(
        shop(), shop(1, 600)
    )
    with pytest.raises(SystemCheckError, match="Bump the version to 2"):
        call_command("check", tags=["trax_sm"])


@pytest.mark.parametrize("version", [1, 2])
def test_a_forgotten_rename_is_named(checked, version):
    messages = checked(release(1)[0].build(), release(version, charity=Registration)[0].build())
    assert "charity.number was removed or renamed, so its answers would be lost." in messages


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"a": (int, 0)}),
        ({"b": (int, 0)}, {"a": (int, 0), "b": (int, 0)}),
        ({"a": (int, 0)}, {}),
        ({"a": (Annotated[int, Money("GBP")], 0)}, {"a": (Annotated[int, Money("JPY")], 0)}),
    ],
    ids=["a first field", "a new field", "a removed field", "another currency"],
)
def test_a_changed_field_needs_a_new_version(checked, before, after):
    message = "Form has changed in a, but the version is still 1."
    assert checked(holding(**before), holding(**after)) == [message]


def test_a_new_version_needs_its_step(checked):
    assert checked(holding(), holding(2)) == ["Drafts of version 1 would not open."]


@pytest.mark.parametrize(
    "releases",
    [
        lambda: (None, shop()),
        lambda: (shop(), shop()),
        lambda: (shop(), shop(2, 600)),
        lambda: (shop(), shop(loops=True)),
        lambda: (holding(a=(int, Field(0, le=5))), holding(a=(int, Field(1, le=9)))),
        lambda: (holding(a=one_of(Card | Cash)), holding(a=one_of(Cheque | Card | Cash))),
    ],
    ids=["no export", "no change", "a migration", "new edges", "a looser limit", "a new branch"],
)
def test_a_safe_release_passes(checked, releases):
    assert checked(*releases()) == []


def test_a_damaged_export_is_reported_and_a_site_with_no_drafts_is_not(checked):
    checked(shop(), shop())
    Path("machines/shop/shop.ir.json").write_text("{")
    assert [message.id for message in run_checks(tags=["trax_sm"])] == ["trax_sm.W001"]
    with override_settings(TRAX_DRAFTS=None):
        assert run_checks(tags=["trax_sm"]) == []

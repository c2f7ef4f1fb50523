"""ts-runtime/test/engine/zones.test.ts has the same cases."""

import pytest

from trax_sm.engine.zones import instants_at, local_time

DENVER = "America/Denver"


@pytest.mark.parametrize(
    ("local", "zone", "instants"),
    [
        ("2026-03-08T01:59:59", DENVER, ["2026-03-08T01:59:59-07:00"]),
        ("2026-03-08T02:30:00", DENVER, []),
        ("2026-11-01T01:30:00", DENVER, ["2026-11-01T01:30:00-06:00", "2026-11-01T01:30:00-07:00"]),
        ("2011-12-30T12:00:00", "Pacific/Apia", []),
        ("2026-01-01T00:00:00", "Asia/Kolkata", ["2026-01-01T00:00:00+05:30"]),
        ("2026-01-01T00:00:00", "UTC", ["2026-01-01T00:00:00+00:00"]),
        ("1800-01-01T00:00:00", DENVER, ["1800-01-01T06:59:56+00:00"]),
    ],
)
def test_a_local_time_names_no_instant_or_one_or_two(local, zone, instants):
    assert instants_at(local, zone) == instants
    assert [local_time(each, zone) for each in instants] == [local] * len(instants)


def test_a_time_beyond_the_calendar_is_an_overflow():
    with pytest.raises(OverflowError):
        instants_at("9999-12-31T23:00:00", DENVER)

"""Python's dates, times and durations to arrays and back."""

import datetime as dt
import random
import sys
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pytest
from python_samples import both

import nock

NOON = dt.datetime(2020, 1, 2, 12)


@pytest.mark.parametrize(
    ("value", "type", "ticks"),
    [
        (dt.datetime(1970, 1, 1, microsecond=1999), "timestamp[ms]", 1),
        (dt.datetime(1969, 12, 31, 23, 59, 59, 999500), "timestamp[s]", -1),
        (dt.time(0, 0, 1, 999999), "time32[s]", 1),
        (dt.time(0, 0, 1, 999999), "time32[ms]", 1999),
        (dt.timedelta(microseconds=1500), "duration[ms]", 1),
        (dt.timedelta(microseconds=-1500), "duration[ms]", -2),
        (pd.Timestamp(-1500), "timestamp[us]", -2),
        (pd.Timedelta(1500), "duration[us]", 1),
    ],
    ids=str,
)
def test_a_time_finer_than_its_unit_is_rounded_down(value, type, ticks):
    assert nock.array([value], type)[0].value == ticks == pa.array([value], type)[0].value
    assert nock.scalar(value, type).value == ticks


def test_safe_false_cuts_times_towards_the_past():
    before_epoch = dt.datetime(1969, 12, 31, 23, 59, 59, 500_000)
    assert nock.array([before_epoch], "timestamp[s]", safe=False)[0].value == -1
    assert nock.array([before_epoch], "date32", safe=False)[0].value == -1


def test_every_day_has_its_date(full):
    first, last = -719162, 2932896
    days = range(first, last + 1, 1 if full else 97)
    expected = [dt.date.fromordinal(day - first + 1) for day in days]
    assert nock.array(days, "date32").to_pylist() == expected
    assert nock.array(expected).view("int32").to_pylist() == list(days)


def test_random_instants_are_pyarrows_in_a_zone():
    generator = random.Random(1)
    counts = [generator.randrange(-(10**16), 10**17) for _ in range(2000)]
    ours, theirs = both("pa.array(counts, pa.timestamp('us', 'Europe/Dublin'))", counts=counts)
    assert repr(ours.to_pylist()) == repr(theirs.to_pylist())
    assert nock.array(ours.to_pylist()) == ours


@pytest.mark.parametrize(
    ("count", "type"),
    [
        (-(2**63), "timestamp[ns]"),
        (-(2**63), "duration[ns]"),
        (1, "time64[ns]"),
        (2**62, "timestamp[s]"),
        (2**62, "duration[s]"),
        (-719163, "date32"),
        (86400, "time32[s]"),
    ],
)
def test_a_time_that_python_cannot_hold_raises_but_still_prints_and_converts(count, type):
    type = nock.type_for_alias(type)
    array = nock.array([count], f"int{type.bit_width}").view(type)
    with pytest.raises(ValueError, match=str(count)):
        array.to_pylist()
    assert array[0].value == count
    assert repr(array[0]).startswith("<nock.")
    assert nock.array(list(array)) == array


def test_nanoseconds_of_pandas_are_kept():
    assert nock.array([NOON, pd.Timestamp(1)])[1].value == 1
    assert nock.array([pd.Timedelta(-1)])[0].value == -1
    assert nock.array([pd.Timestamp(1, tz="Asia/Tokyo")])[0].value == 1


@pytest.mark.parametrize(
    "type", [pa.timestamp("ns"), pa.timestamp("ns", "Asia/Tokyo"), pa.duration("ns")], ids=str
)
def test_nanoseconds_come_out_as_pandas_values_or_not_at_all(type, monkeypatch):
    theirs = pa.array([1, -1, None, 2000, 1_700_000_000_123_456_789], type)
    ours = nock.array(theirs)
    assert ours.to_pylist() == theirs.to_pylist()
    assert str(ours[-1]) == str(theirs[-1])
    assert nock.array(ours.to_pylist()) == ours

    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ValueError, match="value -1 has nanoseconds"):
        ours[1].as_py()


def test_an_unknown_zone_is_named():
    with pytest.raises(ValueError, match="Mars/Olympus"):
        nock.array([0], nock.timestamp("s", "Mars/Olympus")).to_pylist()


def test_days_and_moments_across_the_calendar():
    draw = random.Random(5)
    days = [dt.date.fromordinal(n) for n in range(1, dt.date.max.toordinal(), 173)]
    zones = dt.timezone(-dt.timedelta(seconds=1, microseconds=5)), ZoneInfo("Europe/Dublin"), dt.UTC
    moments = [
        dt.datetime.combine(
            day,
            dt.time(draw.randrange(24), 30, 7, draw.randrange(10**6), draw.choice(zones), fold=1),
        )
        for day in days[1::9]
    ]
    deltas = [each - dt.datetime(1970, 1, 1, tzinfo=dt.UTC) for each in moments]
    micros = [each // dt.timedelta(microseconds=1) for each in deltas]
    assert nock.array(days).view("int32").to_pylist() == [
        each.toordinal() - 719163 for each in days
    ]
    assert nock.array(moments, "timestamp[us]").view("int64").to_pylist() == micros
    assert nock.array(deltas).view("int64").to_pylist() == micros
    assert set(nock.array(deltas).to_pylist()) == set(deltas)


@pytest.mark.parametrize(
    ("unit", "ticks", "expected"),
    [
        ("s", 86_399_999_999_999, dt.timedelta(999_999_999, 86_399)),
        ("s", -86_399_999_913_600, dt.timedelta.min),
        ("ms", -1, dt.timedelta(milliseconds=-1)),
        ("us", -(2**63), dt.timedelta(microseconds=-(2**63))),
        ("ns", -3000, dt.timedelta(microseconds=-3)),
    ],
)
def test_durations_of_each_unit_become_timedeltas(unit, ticks, expected):
    assert nock.array([ticks, 0], nock.duration(unit)).to_pylist() == [expected, dt.timedelta()]


@pytest.mark.parametrize("kind", [pa.timestamp("ns"), pa.timestamp("ns", "UTC"), pa.duration("ns")])
def test_a_column_of_nanoseconds_has_one_class(kind):
    theirs = pa.array([1000, 1001], kind).to_pylist()
    ours = nock.array([1000, 1001], kind).to_pylist()
    assert (ours, list(map(type, ours))) == (theirs, list(map(type, theirs)))

"""Two million unsorted timestamps from 1990 to 2029, with 10% nulls."""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import call

COUNT = data.size(2_000_000)
ZONE = "America/New_York"
FORMAT = "%Y-%m-%d %H:%M:%S"


def times(zone=None, unit="us", seed=1, rows=COUNT):
    per_second = {"s": 1, "us": 10**6}[unit]
    since_1990 = data.integers(rows, 40 * 365 * 86400 * per_second, seed)
    return pc.add(since_1990, 631_152_000 * per_second).cast(pa.timestamp(unit, zone))


def days_between(start, end):
    return (end.dt.date() - start.dt.date()).dt.total_days()


def assume_zone():
    """Polars has no choice of instant for a time that the clocks skip, so there is none here."""
    return call(
        "assume_timezone",
        pc.local_timestamp(times(ZONE)),
        timezone=ZONE,
        ambiguous="earliest",
        polars=lambda s: s.dt.replace_time_zone(ZONE, ambiguous="earliest"),
    )


def floor(unit, every):
    return call(
        "floor_temporal",
        times(),
        unit=unit,
        polars=lambda s: s.dt.truncate(every),
        sql=f"date_trunc('{unit}', a)",
    )


ROWS = {
    "year": lambda: call("year", times(), polars=lambda s: s.dt.year(), sql="year(a)"),
    "hour in a zone": lambda: call(
        "hour", times(ZONE), polars=lambda s: s.dt.hour(), sql=f"hour(a at time zone '{ZONE}')"
    ),
    "day of week": lambda: call(
        "day_of_week",
        times(),
        count_from_zero=False,
        polars=lambda s: s.dt.weekday(),
        sql="isodow(a)",
    ),
    "floor to the hour": lambda: floor("hour", "1h"),
    "floor to the month": lambda: floor("month", "1mo"),
    "days between": lambda: call("days_between", times(), times(seed=2), polars=days_between),
    "assume a zone": assume_zone,
    "strftime": lambda: call(
        "strftime",
        times(unit="s", rows=COUNT // 2),
        format=FORMAT,
        polars=lambda s: s.dt.strftime(FORMAT),
    ),
    "strptime": lambda: call(
        "strptime",
        times(unit="s").cast(pa.string()),
        format=FORMAT,
        unit="us",
        polars=lambda s: s.str.strptime(pl.Datetime("us"), FORMAT, cache=False),
    ),
}

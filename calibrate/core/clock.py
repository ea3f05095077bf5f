"""The time that certificates and tries are held against, in one place so that tests can move it."""

from datetime import UTC, date, datetime


def today() -> date:
    return date.today()


def now() -> datetime:
    return datetime.now(UTC)

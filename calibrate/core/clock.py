"""The day that certificates are held against, in one place so that tests can move it."""

from datetime import date


def today() -> date:
    return date.today()

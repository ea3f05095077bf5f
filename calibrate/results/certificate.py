"""The certificate of a judge that passed: exactly what was tested, and for how long it holds."""

from typing import Any, Literal

from pydantic import Field

from calibrate.core.clock import today
from calibrate.core.messages import Message, msg, plural
from calibrate.results.fields import Day, Record, Text

NOTICE_DAYS = 30


class Tested(Record):
    """The data behind a certificate. Content stands as a fingerprint, never as text."""

    items: int
    """The labelled items, `dev` included."""
    scale: str
    pass_at: int | None
    labels: str
    samples: dict[str, str]
    """For each column that could bear on a verdict or a gate."""
    verdicts: str | None
    """For a recorded judge, which is known by its verdicts alone."""
    own_answers: dict[str, Any]
    """What decided which answers counted as the judge's own, where generators are named."""
    queue: str | None = None
    look: int | None = None
    """The name of the queue that chose the labels, and how many of them counted."""


class RaterLevel(Record):
    """The bar that `max_gap_to_raters` came to."""

    items: int
    """Those with two raters or more."""
    alpha: float
    """Krippendorff's, on all the test items."""
    one_rater: dict[str, float]
    """What one rater reached against the others, by metric."""


class Certificate(Record):
    covers: Literal["all_items", "sure_items"]
    """With `sure_items`, people must see the items on which the judge is less confident."""
    issued_on: Day
    expires_on: Day
    """The first day on which it no longer holds."""
    retires_on: Day | None
    configuration: dict[str, Any]
    answered_by: list[str]
    """The models that really answered, as the server named them."""
    tested: Tested
    policy: dict[str, Any]
    conditions: list[Text]
    outside_scope: list[Text]
    unplanned_look: bool
    """Whether the judges were tested more often than the policy's `looks` first planned."""
    eased_policy: list[Text] = Field(default_factory=list)
    """Where the policy was eased after results on these items had been seen."""
    raters: RaterLevel | None = None

    @property
    def expired(self) -> bool:
        return self.expires_on <= today()

    @property
    def ends_with_model(self) -> bool:
        """Whether it is cut short because the provider retires the model."""
        return self.expires_on == self.retires_on

    def about_expiry(self) -> Message:
        """Why it no longer holds, and what to do."""
        if self.ends_with_model:
            return msg(
                "Its certificate ended on {ended}, when the provider retired the model. "
                "Certify another model.",
                ended=self.expires_on,
            )
        renew = msg("Ask it afresh with `calibrate run --round NAME`")
        if self.configuration.get("recorded"):
            renew = msg("Record new verdicts and certify those")
        return msg(
            "Its certificate expired on {ended}; it dates from {issued}. {renew}.",
            ended=self.expires_on,
            issued=self.issued_on,
            renew=renew,
        )

    def expiry_notice(self) -> Message | None:
        """A warning if it has ended, or soon will."""
        days = (self.expires_on - today()).days
        if days <= 0:
            return self.about_expiry()
        if days > NOTICE_DAYS:
            return None
        return plural(
            "Its certificate expires in {n} day, on {ends}{why}.",
            "Its certificate expires in {n} days, on {ends}{why}.",
            days,
            ends=self.expires_on,
            why=msg(", when the model retires") if self.ends_with_model else "",
        )

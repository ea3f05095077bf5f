"""The columns and words that `calibrate score` writes and `calibrate estimate` reads."""

QUEUE = "queue"
"""The column that says why an item goes to people."""
ESCALATED = "escalated"
SPOT_CHECK = "spot_check"

UNSURE_VERDICT = "unsure_verdict"
"""The column for what the judge said of an item that it escalated."""

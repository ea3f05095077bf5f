"""`certify`: from labels and verdicts to decisions and certificates."""

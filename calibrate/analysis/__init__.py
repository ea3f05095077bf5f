"""From labels and verdicts to decisions. Calls no model and touches no file."""

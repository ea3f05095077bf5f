"""`scorecard`: versions of a system against criteria, from `score` and `estimate`."""

"""Judges that are built from other judges' verdicts."""

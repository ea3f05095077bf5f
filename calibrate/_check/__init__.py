"""`check`: whether a certificate holds today."""

"""`run`: ask a study's judges, then certify them."""

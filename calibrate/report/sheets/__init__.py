"""The answers of check, compare and audit, laid out once for every format."""

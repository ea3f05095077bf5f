"""The ledger: what was tried on which labels, and which certificates were issued and withdrawn."""

"""`compare`: A/B tests."""

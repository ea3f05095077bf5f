"""How often a judge that misses the policy is certified, and how often a good one is."""

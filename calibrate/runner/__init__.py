"""Making calls: dispatch, batches, pacing, cost and the reply store."""

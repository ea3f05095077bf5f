"""What a judge is asked: rubrics, prompts and probes."""

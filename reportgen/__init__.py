"""Turn a classifier's saved outputs into an evaluation report."""

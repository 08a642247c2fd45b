"""Counts in, the `Evaluation` out."""

"""Reduce rows, in memory or in an engine, to the tallies, cells and sums that the measures need."""

"""Decode the cells of one column as numbers, labels or ids."""

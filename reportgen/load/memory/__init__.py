"""Columns held in memory in; the facts that settling asks for, and then the arrays, out."""

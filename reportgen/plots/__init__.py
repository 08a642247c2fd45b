"""Describe an evaluation's charts as numbers, and draw them."""

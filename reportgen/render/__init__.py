"""Render an evaluation as HTML, PDF, Markdown or terminal text."""

"""The pages: Jinja templates, styles, fonts and the threshold explorer."""

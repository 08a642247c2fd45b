"""Build the content of the report, with one module for each section."""

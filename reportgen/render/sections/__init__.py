"""An evaluation in; the content of each section of the report out, a module a section."""

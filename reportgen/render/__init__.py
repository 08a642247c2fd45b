"""An evaluation in; HTML, PDF, Markdown and terminal text out."""

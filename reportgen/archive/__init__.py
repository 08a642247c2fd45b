"""An evaluation in; a record of its origin, and files that can be checked years later, out."""

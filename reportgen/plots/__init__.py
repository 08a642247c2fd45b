"""An evaluation in; charts out, first as numbers and then drawn."""

"""Profile a table that is held in memory, and apply the plan to its rows."""

"""Record where a report came from, store it, and check it years later."""

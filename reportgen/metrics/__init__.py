"""Arrays in, numbers out: no files, frames or figures."""

"""Read files, data frames and arrays as the shards of a table."""

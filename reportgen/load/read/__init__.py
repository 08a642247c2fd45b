"""Files, data frames and arrays in; shards of a table out."""

"""Count inside DuckDB or Spark, by grouped sums, so that no row leaves the engine."""

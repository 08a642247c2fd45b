"""Judge the numbers: evidence, findings, answers and requirements."""

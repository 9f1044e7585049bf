"""One module per question. Each takes a study and earlier results, and returns tidy tables."""

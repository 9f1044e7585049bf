"""Folds, permutations, resamples, correlations and hulls. They take arrays, and know nothing of studies."""

"""Multidimensional scaling: the estimator, its search, its compiled kernels and Procrustes alignment."""

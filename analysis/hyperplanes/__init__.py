"""Separating hyperplanes: batched SVMs, kappa, perceptrons, MIRA and their kernel forms."""

"""Directions for words, in a space built from texts (Derrac and Schockaert 2015)."""

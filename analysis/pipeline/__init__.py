"""Runs the measures for notebooks: each table computed once, cached by what it depends on, and saved as CSV."""

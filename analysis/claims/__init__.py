"""Criteria, verdicts, and the published results that they are compared with."""

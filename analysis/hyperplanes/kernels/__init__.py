"""Compiled inner loops of the SVM and of the online learners."""

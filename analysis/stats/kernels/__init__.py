"""Compiled inner loops of the measures."""

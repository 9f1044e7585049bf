"""Compiled inner loops of the MDS. Each works on lanes: several configurations at once, or one."""

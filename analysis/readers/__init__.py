"""Files in, labelled tables out. All knowledge of formats is here, and nothing else."""

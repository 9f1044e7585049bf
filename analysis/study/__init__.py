"""Files in, labelled tables out: study.toml, the readers and aggregation."""

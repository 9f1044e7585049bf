"""Runs the notebooks through papermill and builds the page; the command line."""

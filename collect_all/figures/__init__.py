"""Checks the figures in a text against its source, as quantities. Pure."""

"""Reads a day's trail for a reviewer. Nothing here asks a source, or writes to a trail."""

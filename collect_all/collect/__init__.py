"""Batches, tries and the only way into a checkpoint."""

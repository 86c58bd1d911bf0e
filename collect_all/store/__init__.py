"""A day's audit trail and checkpoints on disk."""

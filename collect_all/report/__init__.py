"""From checkpoints to a staged Word file."""

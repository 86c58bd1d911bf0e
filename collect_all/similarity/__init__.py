"""Which stories are the same story. Computed, never asked of a model."""

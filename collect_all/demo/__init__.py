"""An offline day on simulated sources, with invented companies."""

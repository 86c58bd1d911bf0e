"""Slots, and the ways to keep them: `run --scheduled`, `serve` and a work pool."""

"""Errors, the clock, packaged data and text helpers, which every layer may use."""

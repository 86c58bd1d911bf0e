"""The collect_all command."""

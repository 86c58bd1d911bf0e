"""Checks of a desk's set-up. They write nothing to the audit trail, and send nothing to a reader."""

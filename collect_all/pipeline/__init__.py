"""The stages in order, as plain Python and as a Prefect flow."""

"""A desk's folder, and one report date in it."""

"""Tables as people save them, in CSV or .xlsx."""

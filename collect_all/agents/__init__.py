"""Collectors that are not plain code: a model, an outside command, an MCP client. All hand in through `save`."""

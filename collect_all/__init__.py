"""A daily Word report in which every figure and story can be traced to its source.

The public surface is the command line, desk.toml and the stored formats. Every Python module is private.
"""

"""The values that move through the pipeline. No I/O."""

"""Lock 2: the finished file, read back and checked."""

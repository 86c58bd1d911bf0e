"""Seeded faults and honest controls, sent through the real gates and looked for in the finished report."""

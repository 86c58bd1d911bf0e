"""Lock 1. Data, rules and time go in; every finding comes out. No I/O and no clock."""

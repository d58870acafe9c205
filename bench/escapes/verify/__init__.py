"""Hold mined issues against the six rules, date their faults and prove them by running tests."""

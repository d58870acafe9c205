"""Benchmark bug finders against the bugs that real users went on to report."""

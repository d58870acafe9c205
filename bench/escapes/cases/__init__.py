"""Labelled cases: the call sites that a dependency bump breaks, and its near misses."""

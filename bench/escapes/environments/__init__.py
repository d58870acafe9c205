"""A product's dependencies as of a commit, and its tests."""

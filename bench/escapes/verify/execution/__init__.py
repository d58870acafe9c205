"""Prove an entry by running its fix's tests: before the fix, with it, and at the snapshot."""

"""Runs inside the sandbox, on the standard library alone, since it may run the product's build code."""

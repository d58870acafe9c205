"""Go, with its modules."""

"""Git, wrapped once."""

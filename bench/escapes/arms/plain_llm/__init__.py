"""A model with no tools, which is shown as much of the source as the cap buys."""

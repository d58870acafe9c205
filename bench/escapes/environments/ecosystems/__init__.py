"""One module for each way of installing dependencies."""

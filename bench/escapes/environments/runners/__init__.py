"""One module for each way of running tests and reading their results."""

"""The one place where code that is not ours runs."""

"""The command line: a way in, with no logic of its own."""

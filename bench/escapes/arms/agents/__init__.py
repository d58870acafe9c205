"""Coding agents: the real command-line programs, started fresh."""

"""Runners for Python: pytest, unittest, and a script of the project."""

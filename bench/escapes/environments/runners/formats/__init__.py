"""Readers of what well-known runners print."""

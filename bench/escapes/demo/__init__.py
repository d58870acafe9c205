"""Fixture products, generated as real git histories with trackers."""

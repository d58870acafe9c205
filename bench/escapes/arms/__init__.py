"""Run bug finders, or import what they found elsewhere."""

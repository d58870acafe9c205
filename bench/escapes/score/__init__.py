"""Turn matches into published numbers."""

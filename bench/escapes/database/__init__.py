"""The DuckDB views, derived from the stored records."""

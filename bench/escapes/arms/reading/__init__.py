"""The one reader of findings, for every arm and for imports."""

"""The scores in words and as a static site. No number is worked out here."""

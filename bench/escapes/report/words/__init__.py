"""Scores as the terminal and the site both say them."""

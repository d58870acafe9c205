"""Where things are stored, and how they get there whole."""

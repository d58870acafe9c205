"""Trees in which a fix's text and its behaviour part ways, to show which one a reproduction tests."""

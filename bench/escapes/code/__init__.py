"""What a file is: source or test, its language and its symbols."""

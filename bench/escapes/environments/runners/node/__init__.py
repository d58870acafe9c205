"""The test frameworks of Node.js."""

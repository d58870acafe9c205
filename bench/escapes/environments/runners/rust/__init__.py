"""Cargo's tests."""

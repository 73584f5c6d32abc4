"""Measures against gold labels."""

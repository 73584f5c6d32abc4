"""Thin PTransforms around the algorithms; readers and writers."""

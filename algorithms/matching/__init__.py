"""Scoring document–abstract pairs and choosing among them."""

"""Titles, authors, years and DOIs as evidence."""

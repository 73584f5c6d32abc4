"""Two-level subtopic mining: what a query can mean, and which documents belong to each meaning."""

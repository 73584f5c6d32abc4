"""Term and sentence relevance (Bieler and Dipper 2008), and extracts built on them."""

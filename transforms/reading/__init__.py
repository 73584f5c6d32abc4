"""From users' files to staged batches of texts."""

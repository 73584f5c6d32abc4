"""What a person needs to check a result: the doubtful pairs, and the passages that speak for them."""

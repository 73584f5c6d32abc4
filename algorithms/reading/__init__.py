"""From the bytes of a file to clean text: the parts that run over whole batches."""

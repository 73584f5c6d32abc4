"""`keymatch evaluate`: one module per job, each with `evaluate` and `describe`."""

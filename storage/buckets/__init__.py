"""Object stores, behind the few operations that `files` needs."""

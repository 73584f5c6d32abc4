"""The Python functions. `jobs`, `signatures` and `results` import no third-party library at module level."""

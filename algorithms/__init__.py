"""Functions over arrays, with no Beam and no I/O."""

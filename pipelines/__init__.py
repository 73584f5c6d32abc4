"""One Beam graph per job, and the running of it."""

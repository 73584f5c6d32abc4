"""Works out which abstract belongs to which document."""

"""The stages of `match`, and those that all jobs share: functions from typed results to typed results."""

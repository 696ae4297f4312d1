"""The ways of testing a difference between two models that were judged on the same rows."""

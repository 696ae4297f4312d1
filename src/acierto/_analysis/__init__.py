"""Intervals, baselines, findings, thresholds and tests, all from a tally."""

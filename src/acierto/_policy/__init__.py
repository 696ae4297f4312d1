"""What is done with a score: its calibration, its prices and the rule that picks an action."""

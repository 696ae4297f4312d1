"""An evaluation in words."""

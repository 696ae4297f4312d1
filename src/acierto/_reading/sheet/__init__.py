"""From rows with no truth to a sheet of those to label."""

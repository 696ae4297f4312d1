"""How sure a figure is: limits or a test, or the reason that there are none."""

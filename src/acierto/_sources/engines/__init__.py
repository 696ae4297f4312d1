"""Tables that another engine holds. It runs the GROUP BY, and only the groups travel."""

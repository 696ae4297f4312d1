"""The model that is judged: its predictions and scores, from a tally."""

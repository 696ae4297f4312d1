"""What a label is: its identity, its spellings, its order, and which one is positive."""

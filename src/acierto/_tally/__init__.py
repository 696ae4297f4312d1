"""Label identity, count tables and score tables."""

"""Results in words: one translated document, and the ways of laying it out."""

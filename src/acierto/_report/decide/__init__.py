"""A decision: its document, its JSON and its charts."""

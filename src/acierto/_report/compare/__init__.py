"""A comparison: its document, its JSON and its charts."""

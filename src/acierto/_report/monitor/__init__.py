"""A monitoring: its document, its JSON and its charts."""

"""An evaluation: its document, its JSON and its charts."""

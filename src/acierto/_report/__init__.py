"""Each result's folder builds its document and its JSON; the formats only lay them out."""

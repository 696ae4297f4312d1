"""Which column plays which role: names propose, facts eliminate, and doubt is a question."""

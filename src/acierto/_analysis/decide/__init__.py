"""Which rows should be flagged?"""

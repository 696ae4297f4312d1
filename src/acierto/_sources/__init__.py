"""Arrays, files, frames and databases, read into tallies."""

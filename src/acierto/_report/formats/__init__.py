"""The ways of laying a document out. They compute nothing."""

"""Growing a tree top down, one level at a time, on columns that are sorted once."""

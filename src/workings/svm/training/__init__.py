"""From a table and settings to one solved problem for each pair of classes."""

"""One reader a format. Each gives an `Opened`: the columns' names, then rows in blocks."""

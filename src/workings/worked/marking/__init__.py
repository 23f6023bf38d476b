"""Judge a written tree against the data, node by node."""

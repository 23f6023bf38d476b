"""Pictures. Each function draws on the `ax` it is given, or on a figure of its own."""

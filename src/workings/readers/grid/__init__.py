"""Where the table is in a grid of cells. One rule serves text and spreadsheets."""

"""Files as people save them, read into a polars frame."""

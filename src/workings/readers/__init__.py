"""Files as people save them, read into a polars frame.

`table`, `dataset` and `stream` are the ways in. Each has `formats` open the file, which for text
calls on `text` to cut it into cells. `grid` finds the table among the cells of text or a sheet,
and `columns` gives each column its type. All of them note their decisions in a `Request`.
"""

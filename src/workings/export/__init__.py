"""Models as SQL, Python and DOT.

`features` follows each column through a pipeline, `rules` flattens a tree and `scores` spells out
a linear model. Each language then has one writer.
"""

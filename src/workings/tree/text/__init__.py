"""A tree as if-then text.

`writer` writes it, in the `phrases` that pictures share. It is read in stages: `forms`, `lines`,
`grammar`, then `reader`, which builds the model. `words` quotes and unquotes for both directions.
"""

"""A tree as if-then text: `writer` one way; `lines`, `grammar` and `reader` the other."""

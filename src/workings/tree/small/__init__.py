"""The tree that chooses its own size, and looks ahead before it settles on a split."""

"""The tree with the least training error for a depth, found by branch and bound."""

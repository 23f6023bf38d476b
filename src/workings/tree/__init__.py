"""Decision trees: greedy, small and optimal, all fitting one structure."""

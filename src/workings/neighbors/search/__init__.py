"""Find the nearest rows: `index` picks a method, and each offers rows to `found`."""

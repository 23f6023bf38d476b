"""The command line: one module a command, with heavy imports inside its function."""

"""The jobs that end in a report: compare models, and score one."""

"""The main job: enter each model in a trial, rank them, and write the report."""

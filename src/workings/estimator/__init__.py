"""What all model families share: the base class, setting checks and the sweep protocol."""

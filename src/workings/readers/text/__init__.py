"""Text files: bytes to lines, and lines to cells."""

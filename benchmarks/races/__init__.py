"""The races, one module for each part of the product. Peers are imported inside a race."""

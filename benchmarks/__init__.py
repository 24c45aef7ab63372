"""Measurements of the product. Run each from the clone's root as `python -m benchmarks.NAME`."""

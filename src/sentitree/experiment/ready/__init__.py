"""Putting a run of the preset `sentiment` into the package, as the ready model."""

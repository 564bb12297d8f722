"""Renewing the revisions lock: `make lock`. docs/development.md explains it."""

"""Rewriting the settings of a project from an earlier release, so that it keeps its runs."""

"""Differences between models, with their intervals. Tables round them; nothing here does."""

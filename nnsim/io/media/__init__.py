"""Sounds and images, in a folder or alone."""

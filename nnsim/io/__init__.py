"""Readers for users' data, and the experiment and project files."""

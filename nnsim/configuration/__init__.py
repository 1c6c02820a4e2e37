"""Resolves the settings that are `auto`, in stages: data, architecture, rule, initial weights."""

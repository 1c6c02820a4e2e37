"""Edits: functions from a run to the next experiment."""

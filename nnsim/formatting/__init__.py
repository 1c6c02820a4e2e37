"""Results as text: summaries, tables and the report's HTML."""

"""The editor in the running world. It reads a World and posts edits, and knows nothing of games under way."""

"""World files, the rules played in them, and players that are not people."""

"""Reports: what a recording shows, as one page and as tables. Nothing is simulated."""

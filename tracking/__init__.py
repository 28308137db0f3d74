"""From a tracker's bytes or a log's rows to a posed body."""

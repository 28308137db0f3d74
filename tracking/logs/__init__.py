"""Reading the logs that labs have, and writing pose tables."""

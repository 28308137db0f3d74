"""Commands and the frame loop: the only place that wires the other packages together."""

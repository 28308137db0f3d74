"""The rules of each sport, and the referee who keeps score by them."""

SAME_HIT_S = 0.15  # the strings may touch the ball more than once in a stroke

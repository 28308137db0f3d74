"""Online matches: a player's side, a spectator, and the computer as an opponent."""

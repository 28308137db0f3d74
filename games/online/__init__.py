"""A match against somebody elsewhere, as one game sees it. Nothing here touches the network or a clock."""

"""Playing at a site: its screens, its controls, and the computers that draw for it."""

"""The scene graph, the interaction matrix, collisions and world files."""

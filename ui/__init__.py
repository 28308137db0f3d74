"""Menus, the score display and the control panel. Snapshots in, edits out."""

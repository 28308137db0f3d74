"""The colours that the score display and the menus share."""

INK = "#ffffff"
QUIET_INK = "#b4c0d4"
DARK_INK = "#101725"
PANEL = "#0b1220ec"
ACCENT = "#ffc53d"
WARNING = "#c8371ef0"

"""How jobs fare with cheats, stragglers and an unknown turnout."""

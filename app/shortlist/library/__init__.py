"""The strategies in your own process, with no server and no database."""

"""Break things while jobs run, then hold the database to what clients were told."""

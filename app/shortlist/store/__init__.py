"""Tables and statements. Only `database` and `migrate` know SQLite from PostgreSQL."""

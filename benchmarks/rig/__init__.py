"""What load and fault runs share: server processes, a PostgreSQL cluster and a light client."""

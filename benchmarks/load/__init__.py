"""How fast the service is, and how that holds up with size."""

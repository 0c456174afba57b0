"""The parts of `shortlist.client`. They speak HTTP, and import nothing of the server."""

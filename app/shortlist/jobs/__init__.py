"""The operations behind the API, the pages and the commands. Each commits before it returns."""

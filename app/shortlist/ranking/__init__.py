"""Strategies, plans and scores. Pure NumPy and SciPy: no SQL, HTTP or clock."""

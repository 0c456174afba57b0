"""How much a file may hold. Anything larger is refused with a `LimitError`."""

MAX_BYTES = 50_000_000
MAX_ROWS = 1_000_000
MAX_LINES = 3_000_000
"""Blank ones included."""
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 100_000_000
"""Of a workbook, which is a zip archive."""

MAX_ID_LENGTH = 200
MAX_TEXT_LENGTH = 20_000
MAX_COMPARISONS = 5_000_000
"""With every row counted as often as its `count` says."""
MAX_BATCH_ANSWERS = 100_000

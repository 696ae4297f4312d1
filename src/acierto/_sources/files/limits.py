"""Past these, a file is refused. docs/inputs.md lists them."""

LINE_BYTES = 2_000_000
COLUMNS = 20_000
DISTINCT_LABELS = 2_000_000
JSON_DEPTH = 32
JSON_DOCUMENT_BYTES = 500_000_000
WORKBOOK_BYTES = 1_000_000_000
SHEET_CELLS = 50_000_000
SPARSE_SHEET_CELLS = 1_000_000  # for a rectangle of which less than a hundredth is filled
MATRIX_CLASSES = 5_000

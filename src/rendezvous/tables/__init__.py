"""Read and write tables a row at a time. Nothing here knows about locating."""

from rendezvous.tables.files import check_writable, read_table, write_table
from rendezvous.tables.names import find_column
from rendezvous.tables.table import Table, TableRow
from rendezvous.tables.values import as_text, is_blank, is_missing, parse_number

__all__ = [
    "Table",
    "TableRow",
    "as_text",
    "check_writable",
    "find_column",
    "is_blank",
    "is_missing",
    "parse_number",
    "read_table",
    "write_table",
]

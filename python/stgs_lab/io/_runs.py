"""The table that a training run saves."""

import re

from stgs_lab.io._tables._table import Table

# No vocabulary has 10,000 symbols or a symbol 01: such a table has a digit per symbol.
_MESSAGE = re.compile(r"(0|[1-9]\d{0,3})?|\d+( +\d+)+")


def is_run_table(table: Table) -> bool:
    """Its header is split, the attributes, then message."""
    names = list(table.columns)
    if len(names) < 3 or (names[0].lower(), names[-1].lower()) != ("split", "message"):
        return False
    return all(_MESSAGE.fullmatch(str(text)) for text in table.whole(names[-1]).values)

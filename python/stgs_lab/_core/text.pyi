import numpy as np
from numpy.typing import NDArray

def pack_columns(
    lines: str, delimiter: str, quoting: bool, most_columns: int, /
) -> list[str] | None: ...
def parse_numbers(packed: str, point: str, /) -> NDArray[np.float64] | None: ...

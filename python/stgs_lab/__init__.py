"""How compositional is a language, and is its grammar regular or context-free?"""

from stgs_lab.metrics import (
    MantelResult,
    TopsimInterval,
    adjusted_mutual_information,
    bosdis,
    cdist,
    distinct_share,
    mantel,
    message_entropy,
    pdist,
    posdis,
    topsim,
    topsim_interval,
    transmission_error,
)

__version__ = "0.1.0"

__all__ = [
    "MantelResult",
    "TopsimInterval",
    "adjusted_mutual_information",
    "bosdis",
    "cdist",
    "distinct_share",
    "mantel",
    "message_entropy",
    "pdist",
    "posdis",
    "topsim",
    "topsim_interval",
    "transmission_error",
]

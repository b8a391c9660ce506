"""Users' files in, results out."""

from stgs_lab.io._corpus import Corpus, read_corpus
from stgs_lab.io._language import Language, read_language
from stgs_lab.io._writing import write_csv

__all__ = ["Corpus", "Language", "read_corpus", "read_language", "write_csv"]

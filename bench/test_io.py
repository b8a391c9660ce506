"""Ten million tokens in each format, against a limit of ten seconds."""

import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

from stgs_lab.io import read_corpus

TOKENS = 10_000_000
LENGTH = 20
LABELS = [f"{letter}{number}" for letter in "ABCDEFGHIJ" for number in range(10)]


def codes(tokens):
    return np.random.default_rng(0).integers(len(LABELS), size=(tokens // LENGTH, LENGTH))


def sentences(tokens, labels=LABELS):
    return np.array(labels, object)[codes(tokens)].tolist()


def each_sentence(line, *, header="", labels=LABELS):
    def write(file, tokens):
        file.write(header.format(sentences=tokens // LENGTH))
        file.writelines(line(i, s) for i, s in enumerate(sentences(tokens, labels)))

    return write


def each_token(template, *, header="", end=""):
    def lines(number, sentence):
        start = number * LENGTH
        rows = (template.format(number, i, start + i, label) for i, label in enumerate(sentence, 1))
        return "".join(rows) + end

    return each_sentence(lines, header=header)


SPACED = each_sentence(lambda _, s: " ".join(s) + "\n")
CASES = {
    "words.txt": (SPACED, {}),
    "words.txt.gz": (SPACED, {}),
    "characters.txt": (
        each_sentence(lambda _, s: "".join(s) + "\n", labels=[x[0] for x in LABELS]),
        {},
    ),
    "sequences.csv": (
        each_sentence(lambda i, s: f"{i},{' '.join(s)}\n", header="id,sequence\n"),
        {},
    ),
    "wide.csv": (each_sentence(lambda _, s: ",".join(s) + "\n"), {}),
    "tokens.csv": (each_token("{0},{3}\n", header="song,unit\n"), {"sentence_by": "song"}),
    "quoted-tokens.csv": (each_token('{0},"{3}"\n', header="song,unit\n"), {"sentence_by": "song"}),
    "timed-tokens.csv": (
        each_token("{0},{2}.125,{2}.5,{3}\n", header="song,onset,offset,unit\n"),
        {"sentence_by": "song", "pause": 2},
    ),
    "audacity.txt": (each_token("{0}{1:03}.125\t{0}{1:03}.5\t{3}\n"), {"pause": 2}),
    "words.conllu": (each_token("{1}\tword\tword\t{3}\t_\t_\t0\tdep\t_\t_\n", end="\n"), {}),
    "records.jsonl": (each_sentence(lambda i, s: json.dumps({"id": i, "tokens": s}) + "\n"), {}),
    "abbadingo.txt": (
        each_sentence(lambda _, s: f"1 {LENGTH} {' '.join(s)}\n", header="{sentences} 100\n"),
        {},
    ),
    "messages.npy": (None, {}),
}


def make(path, tokens):
    write, options = CASES[path.name]
    if write is None:
        np.save(path, codes(tokens))
    else:
        with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
            write(file, tokens)
    return options


@pytest.mark.parametrize("name", CASES)
def test_ten_million_tokens(benchmark, figure, tmp_path, name):
    path = tmp_path / name
    options = make(path, TOKENS)
    figure("file MB", path.stat().st_size / 1e6)
    corpus = benchmark.pedantic(lambda: read_corpus(path, **options).counts, rounds=2)
    path.unlink()
    assert (corpus["sentences"], corpus["tokens"]) == (TOKENS // LENGTH, TOKENS)
    assert figure("seconds", benchmark.stats.stats.min) < 10


def cost(path, options):
    """Seconds, and the growth of peak memory in MB, in a process of its own."""
    script = f"""
import re, sys, time, pathlib
from stgs_lab.io import read_corpus
def peak():
    return int(re.search("VmHWM:(.*)kB", pathlib.Path("/proc/self/status").read_text())[1])
before, start = peak(), time.perf_counter()
read_corpus(sys.argv[1], **{options!r})
print(time.perf_counter() - start, (peak() - before) / 1000)
"""
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    return np.array(output.split(), float)


@pytest.mark.parametrize("name", ["words.txt", "tokens.csv"])
def test_time_and_memory_are_linear(benchmark, figure, tmp_path, name):
    path = tmp_path / name
    small = cost(path, make(path, TOKENS // 4))
    large = benchmark.pedantic(cost, (path, make(path, TOKENS)), rounds=1)
    figure("peak MB", large[1])
    # Four times the input would take sixteen times as much if a step were quadratic.
    assert figure("time for four times the tokens", large[0] / small[0]) < 6
    assert figure("memory for four times the tokens", large[1] / small[1]) < 6


def test_a_gzip_bomb_is_refused_quickly(benchmark, figure, tmp_path):
    path = tmp_path / "bomb.txt.gz"
    path.write_bytes(gzip.compress(b"a b\n" * 2**22) * 1000)  # 17 GB when unpacked.

    def refuse():
        with pytest.raises(ValueError, match="past the limit"):
            read_corpus(path)

    benchmark.pedantic(refuse, rounds=2)
    assert figure("seconds", benchmark.stats.stats.min) < 5


def test_a_workbook(benchmark, figure, tmp_path):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [["sequence"], *([" ".join(sentence)] for sentence in sentences(TOKENS))]:
        sheet.append(row)
    book.save(tmp_path / "songs.xlsx")
    counts = benchmark.pedantic(lambda: read_corpus(tmp_path / "songs.xlsx").counts, rounds=1)
    assert counts["tokens"] == TOKENS
    figure("seconds", benchmark.stats.stats.min)

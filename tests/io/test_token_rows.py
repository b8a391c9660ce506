"""A token in each row: tables, Audacity, Raven, Praat and CoNLL-U."""

import pytest

from stgs_lab.io import read_corpus


def spelt(corpus):
    return [" ".join(sentence) for sentence in corpus.sentences]


def test_rows_join_by_key_in_order_of_first_appearance(save):
    path = save("units.csv", "song,unit\n9,a\n2,b\n9,long call\n2,\n2,NA\n")
    corpus = read_corpus(path, sentence_by="SONG")
    assert corpus.sentences == (("a", "long call"), ("b", "NA"))
    assert corpus.dropped == {"rows with no label": 1}


@pytest.mark.parametrize(
    "times",
    [
        ["10", "9", "100"],
        ["1,25", "0,5", "10"],
        ["1,250", "1,2", "2"],
        ["1,250", "1,100", "2"],
        ["1.000,5", "999,5", "1.001"],
        ["1e1", "9e0", "1e2"],
        ["10:00:00.5", "9:59:59", "10:00:01"],
        ["1:02.5", "59.5", "10:00"],
        ["12:30 PM", "11:15 AM", "1:05 PM"],
        ["2024-03-02 00:00:01", "2024-03-01T23:59:59Z", "2024-03-02 00:01"],
    ],
)
def test_time_order(save, times):
    rows = "".join(f"1;{time};{unit}\n" for time, unit in zip(times, "bac", strict=True))
    path = save("units.csv", "song;when;unit\n" + rows)
    assert spelt(read_corpus(path, sentence_by="song", order_by="when")) == ["a b c"]
    assert spelt(read_corpus(path, sentence_by="song")) == ["b a c"]


@pytest.mark.parametrize("time", ["", "NA", "inf", "01/02/2024"])
def test_a_bad_time_is_named(save, time):
    path = save("units.csv", f"song,when,unit\n1,1,a\n1,{time},b\n")
    with pytest.raises(ValueError, match=f"line 3: 'when' is '{time}'"):
        read_corpus(path, sentence_by="song", order_by="when")


def test_rows_out_of_time_order_get_a_warning(save):
    path = save("units.csv", "song,onset_s,unit\n1,2.0,a\n1,1.0,b\n")
    with pytest.warns(UserWarning, match="order_by='onset_s'"):
        read_corpus(path, sentence_by="song")
    assert spelt(read_corpus(path, sentence_by="song", order_by="row")) == ["a b"]


def test_a_pause_runs_from_the_latest_end_and_must_be_exceeded(save):
    rows = "1,0.0,5.0,a\n1,0.1,0.2,b\n1,5.1,5.2,c\n1,5.5,5.6,d\n1,5.91,6,e\n2,0,1,f\n2,2,3,g\n"
    path = save("units.csv", "rec,onset (s),offset (s),unit\n(id),(s),(s),\n" + rows)
    corpus = read_corpus(path, sentence_by="rec", pause=0.3)
    assert spelt(corpus) == ["a b c d", "e", "f", "g"]
    assert corpus.dropped == {"rows of units": 1}


def test_pauses_without_end_times(save):
    path = save("units.csv", "t,until,unit\n0,2,a\n1,2.9,b\n3,4,c\n")
    assert spelt(read_corpus(path, order_by="t", pause=1.5)) == ["a b", "c"]
    assert spelt(read_corpus(path, order_by="t", end_time="until", pause=1.5)) == ["a b c"]
    with pytest.raises(ValueError, match="order_by="):
        read_corpus(path, pause=1.5)


def test_a_blank_key_is_not_guessed(save):
    path = save("units.csv", "song,unit\n1,a\n,b\n2,b\n,a\n")
    with pytest.raises(ValueError, match=r"line 3.*fill_down='song'"):
        read_corpus(path, sentence_by="song")
    assert spelt(read_corpus(path, sentence_by="song", fill_down="song")) == ["a b", "b a"]
    assert spelt(read_corpus(path, sentence_by="song", exclude={"song": ""})) == ["a", "b"]


def test_song_numbers_that_restart_for_each_bird(save):
    songs = (1, 2)
    rows = [f"{bird},{song},{unit}\n" for bird in "xy" for song in songs for unit in "ab"]
    path = save("units.csv", "bird,song,unit\n" + "".join(rows))
    with pytest.warns(UserWarning, match="sentence_by='bird'"):
        read_corpus(path, sentence_by="song")
    assert spelt(read_corpus(path, sentence_by=["bird", "song"])) == ["a b"] * 2 * len(songs)
    groups = read_corpus(path, sentence_by="song", by="bird").groups
    assert groups == (("x",),) * len(songs) + (("y",),) * len(songs)


AUDACITY = "0.5\t0.6\tb\n0.1\t0.4\ta\n0.6\t3.0\tSIL\n3.0\t3.0\tlong call\n"


@pytest.mark.parametrize(
    "text",
    [
        AUDACITY,
        AUDACITY.replace(".", ","),
        AUDACITY.replace("\t", ","),
        AUDACITY.replace("\t", ";").replace(".", ","),
        AUDACITY.replace("0.5", "5E-01"),
        "onset_s,offset_s,label\n" + AUDACITY.replace("\t", ","),
        "Bird 12\n\n" + AUDACITY,
        AUDACITY.replace("\n", "\n\\\t100.0\t2000.0\n"),
        AUDACITY + "4.0\t5.0\t\n\n5.0\t6.0\n",
    ],
)
def test_audacity(save, text):
    path = save("labels.txt", text)
    assert read_corpus(path).sentences == (("a", "b", "SIL", "long call"),)
    assert spelt(read_corpus(path, ignore="SIL", pause=1)) == ["a b", "long call"]
    assert spelt(read_corpus(path, order_by="row")) == ["b a SIL long call"]


@pytest.mark.parametrize("time", ["", "NaN"])
def test_a_bad_first_time_does_not_turn_a_label_track_into_lines(save, time):
    with pytest.raises(ValueError, match=f"line 1: 'start' is '{time}'"):
        read_corpus(save("labels.txt", f"{time}\t0.1\ta\n" + AUDACITY))


RAVEN = [
    "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|Annotation",
    "1|Waveform 1|1|5.5|6.0|100.0|b",
    "1|Spectrogram 1|1|5.5|6.0|100.0|b",
    "2|Waveform 1|1|1.5|2.0|100.0|a",
    "2|Spectrogram 1|1|1.5|2.0|100.0|a",
]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.selections.txt", lambda line: line.replace("|", "\t")),
        ("a.csv", lambda line: line.replace("|", ";").replace(".", ",")),
        (
            "a.csv",
            lambda line: (
                line.replace("|", ",").replace(" (", "..").replace(")", ".").replace(" ", ".")
            ),
        ),
        (
            "a.csv",
            lambda line: (
                line.replace("|", ",").lower().replace(" (", "_").replace(")", "").replace(" ", "_")
            ),
        ),
    ],
    ids=["raven", "excel", "read.table", "janitor"],
)
def test_raven_counts_a_selection_once(save, name, change):
    corpus = read_corpus(save(name, "\n".join(map(change, RAVEN))))
    assert spelt(corpus) == ["a b"]
    assert corpus.dropped == {"rows for a selection's other views": 2}


def test_raven_filtered_to_one_view_keeps_every_selection(save):
    path = save("a.txt", "\n".join(RAVEN).replace("|", "\t"))
    assert spelt(read_corpus(path, where={"view": "Spectrogram 1"})) == ["a b"]


def test_raven_with_two_annotations_asks(save):
    lines = [RAVEN[0].replace("Annotation", "Caller|Sound")] + [row + "|x" for row in RAVEN[1:]]
    with pytest.raises(ValueError, match=r"column=.*'Caller', 'Sound'"):
        read_corpus(save("a.txt", "\n".join(lines).replace("|", "\t")))


def textgrid(tiers, long):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]

    def add(name, value):
        text = '"{}"'.format(value.replace('"', '""')) if isinstance(value, str) else value
        lines.append(f"    {name} = {text} " if long else str(text))

    add("xmin", 0), add("xmax", 9)
    lines.append("tiers? <exists>" if long else "<exists>")
    add("size", len(tiers))
    for number, (name, spans) in enumerate(tiers.items(), 1):
        lines += [f"item [{number}]:"] * long
        add("class", "IntervalTier" if len(spans[0]) == 3 else "TextTier")
        add("name", name), add("xmin", 0), add("xmax", 9), add("intervals: size", len(spans))
        for index, span in enumerate(spans, 1):
            lines += [f"intervals [{index}]:"] * long
            for value in span:
                add("value", value)
    return "\n".join(lines)


@pytest.mark.parametrize("long", [True, False])
def test_textgrid(save, long):
    tiers = {
        "Songs": [(0, 3, "song"), (3, 5, ""), (5, 9, "song")],
        "Syllables": [(0, 1, "a"), (1, 2, ""), (2, 3, 'b "2" !'), (3, 5, ""), (5, 9, "7")],
        "Clicks": [(0.5, "x"), (8e-1, "y")],
    }
    path = save("a.TextGrid", textgrid(tiers, long).encode("utf-16"))
    with pytest.raises(ValueError, match=r"'Songs', 'Syllables', 'Clicks'.*column="):
        read_corpus(path)
    expected = (("a", 'b "2" !'), ("7",))
    assert read_corpus(path, column="syllables", sentence_by="songs").sentences == expected
    assert read_corpus(path, column="syllables", pause=1.5).sentences == expected
    assert spelt(read_corpus(path, column="Clicks")) == ["x y"]
    with pytest.raises(ValueError, match="not a whole Praat TextGrid"):
        read_corpus(save("cut.TextGrid", textgrid(tiers, long)[:-8]), column="Clicks")


def word(number, form, tag):
    return "\t".join([str(number), form, "_", tag, *"______"])


CONLLU = [
    "# text = Don't #",
    word("1-2", "Don't", "_"),
    word(1, "Do", "AUX"),
    word(2, "n't", "PART"),
    word("2.1", "go", "VERB"),
    word(3, "#", "SYM"),
    "",
    "# sent_id = 2",
    word(1, '"', "PUNCT"),
    word(2, "10 000", "NUM"),
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conllu", "\n".join(CONLLU) + "\n\n"),
        ("a.txt", "\r\n".join(CONLLU)),
        ("a.conllu", "\n".join(filter(None, CONLLU))),
        ("a.conllu", " \n\n".join(CONLLU)),
        ("a.conllu", "\t\n ".join(CONLLU)),
    ],
)
def test_conllu(save, name, text):
    corpus = read_corpus(save(name, text))
    assert spelt(corpus) == ["AUX PART SYM", "PUNCT NUM"]
    assert corpus.dropped == {"multiword or empty nodes": 2}
    assert read_corpus(name, column="FORM").sentences == (("Do", "n't", "#"), ('"', "10 000"))


def test_conllu_sentences_of_over_a_hundred_words(save):
    text = "\n".join(word(number, "x", "X") for number in [*range(1, 121), 1])
    assert list(map(len, read_corpus(save("a.conllu", text)).sentences)) == [120, 1]


def test_conllu_without_its_first_words_still_ends_sentences(save):
    lines = [word(2, "x", "A"), word(3, "x", "B"), "", word(2, "x", "C"), word(4, "x", "D")]
    assert spelt(read_corpus(save("a.conllu", "\n".join(lines)))) == ["A B", "C D"]


def test_a_short_conllu_line_is_named(save):
    with pytest.raises(ValueError, match=r"a.conllu, line 11"):
        read_corpus(save("a.conllu", "\n".join([*CONLLU, "3\tcut\t_"])))

import base64
import re

import pytest

MONKEY_CALLS = """Boom Boom Hok-oo Hok-oo Hok-oo Hok-oo Hok-oo Krak-oo
Hok Hok Hok-oo Krak-oo Krak-oo Wok-oo Wok-oo Wok-oo Krak-oo
Hok Wok-oo Hok Krak-oo Krak-oo Krak-oo Wok-oo Krak-oo Krak-oo Krak-oo Krak-oo Krak-oo Krak-oo \
Wok-oo Wok-oo Krak-oo Krak-oo Krak-oo Krak-oo
"""


@pytest.fixture
def write(tmp_path):
    def to_file(text, name="corpus.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return to_file


def test_json_has_the_exact_factor(cli, write):
    result = cli("grammar", write("a b\n\na b\n"), "--json").json
    assert result["log10_bayes_factor"] == pytest.approx((4.903069409 - 4.192784635) / 2.302585093)
    assert [result[key] for key in ("verdict", "sentences", "tokens", "symbols")] == [
        "regular",
        2,
        4,
        2,
    ]
    assert result["regular"]["kind"] == "estimate"


def test_the_prior_and_the_alphabet_come_from_flags(cli, write):
    path = write("a a b b\na b\na b\n")
    flags = [
        "--rule-concentration",
        0.5,
        "--nonterminal-concentration",
        2,
        "--mean-children",
        1.5,
        "--terminal-concentration",
        0.3,
    ]
    result = cli("grammar", path, *flags, "--effort", 2, "--json").json
    assert result["regular"]["estimate"] == pytest.approx(-10.422006919)
    assert cli("grammar", path, "--alphabet", "z", "--effort", 1, "--json").json["symbols"] == 3


def test_three_monkey_calls_are_not_decisive(cli, write):
    result = cli("grammar", write(MONKEY_CALLS), "--effort", 9, "--seed", 0, "--json").json
    assert (result["sentences"], result["tokens"], result["symbols"]) == (3, 36, 5)
    assert abs(result["log10_bayes_factor"]) < 1


def test_the_finch_replays_from_its_seed_and_effort(cli, public_data):
    first = cli("grammar", public_data / "finch", "--time-limit", 2, "--json").json
    again = cli(
        "grammar",
        public_data / "finch",
        "--seed",
        first["seed"],
        "--effort",
        first["effort"],
        "--json",
    )
    assert again.json == first
    assert (first["sentences"], first["verdict"]) == (857, "undecided")


def test_groups_and_checks(cli, write):
    path = write("bird,song\nx,a b\nx,a b\ny,b\n", "songs.csv")
    flags = [
        "--column",
        "song",
        "--by",
        "bird",
        "--check",
        "held-out",
        "--check",
        "surrogates",
        "--effort",
        1,
    ]
    result = cli("grammar", path, *flags, "--json").json
    assert [(x["group"], x["sentences"], x["symbols"]) for x in result["groups"]] == [
        ({"bird": "x"}, 2, 2),
        ({"bird": "y"}, 1, 2),
    ]
    assert result["held_out"]["folds"] == 2
    assert len(result["surrogates"]["results"]) == 10
    assert "curve" not in result
    text = cli("grammar", path, *flags, "--show-grammars").stdout
    assert all(part in text for part in ["Verdict: ", "one for each group", "markov-3", "S -> 'a'"])


def test_the_report_keeps_labels_as_text(cli, write, tmp_path):
    path = write("<script> $x^$ [bold]\n<script> [bold]\n")
    outcome = cli(
        "grammar", path, "--report", tmp_path / "page.html", "--effort", 1, "--show-grammars"
    )
    assert "'[bold]'" in outcome.stdout
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert not re.search(r"""(src|href)="(?!data:)""", page)
    for title in ["number of sentences", "Held-out", "Other priors", "surrogates", "NLTK"]:
        assert title in page
    pictures = [base64.b64decode(x).decode() for x in re.findall(r'base64,([^"]*)', page)]
    assert any(">$x^$<" in picture for picture in pictures)


def test_bad_input_gets_one_sentence(cli, write, tmp_path):
    path = write("a b\n")
    assert "missing.txt" in cli("grammar", tmp_path / "missing.txt").error
    assert "empty.txt" in cli("grammar", write("", "empty.txt")).error
    assert "method must be one of" in cli("grammar", path, "--method", "best").error
    assert "--time-limit must be positive" in cli("grammar", path, "--time-limit", 0).error
    assert (
        "folder that exists" in cli("grammar", path, "--report", tmp_path / "no" / "x.html").error
    )
    assert "overwrite" in cli("grammar", path, "--report", path).error

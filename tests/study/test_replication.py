from stgs_lab.study import Study, read_runs
from stgs_lab.study._settings import config_of
from tests.study.replication_page import PAGE, RUNS, page


def test_the_page_shows_the_committed_runs():
    assert PAGE.read_text("utf-8") == page(), "Run `make reference`."


def test_each_committed_run_is_planned_whole_and_there_once():
    runs = read_runs(RUNS)
    configs = [config_of(row | {"dsprites": None}) for row in runs.to_dict("records")]
    assert len(set(configs)) == len(configs)
    assert set(configs) <= set(Study.load("replication").runs)
    assert runs.finished.all()
    assert (runs.samples_seen >= 480_000).all()

"""Shared by the benchmarks: a race against a peer, and a closing table of figures."""

import time

import pytest

from tests.conftest import public_data  # noqa: F401

_FIGURES = []


@pytest.fixture
def figure(benchmark, request):
    """Record a measured figure. It is printed at the end, and kept by --benchmark-json."""

    def record(name, value):
        benchmark.extra_info[name] = value
        shown = f"{value:,.6g}" if isinstance(value, float) else value
        _FIGURES.append(f"{request.node.name}: {name} = {shown}")
        return value

    return record


@pytest.fixture
def race(benchmark, figure):
    """Time our function and its peers in alternating rounds; give each peer's best over ours."""

    def run(ours, *, rounds=5, **peers):
        seconds = {name: [] for name in peers}

        def time_peers():
            for name, peer in peers.items():
                start = time.perf_counter()
                peer()
                seconds[name].append(time.perf_counter() - start)

        benchmark.pedantic(ours, setup=time_peers, rounds=rounds)
        best = figure("seconds", benchmark.stats.stats.min)
        return {name: figure(f"times {name}", min(seconds[name]) / best) for name in peers}

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for line in _FIGURES:
        terminalreporter.line(line)

"""The same seed gives the same result, wherever the work is done."""

import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from operator import methodcaller

import pytest
from distributed import Client, LocalCluster

import stopping as st
from stopping.catalog.games import pig
from tests.kinds import fresh_draws, less_the_cost


def mixed(stats):
    return len(set(stats)) > 1


def answers(executor):
    puzzle = st.Reroll(st.load("icewind-puzzle"), cost=1)
    by_function = st.array("d6", 3, require=mixed).score("total")
    paths = st.solve(st.Paths(0, fresh_draws, less_the_cost, steps=2), seed=3, executor=executor)
    return [
        (paths.value, paths.interval),
        st.simulate(puzzle, runs=120_000, seed=5, executor=executor),
        st.simulate(puzzle, lambda score, rerolls: score > 75, precision=0.03, executor=executor),
        st.simulate(pig.problem(), runs=120_000, executor=executor),
        st.simulate(methodcaller("normal"), runs=12_000, executor=executor),
        st.simulate(st.Reroll(by_function, cost=1), runs=60_000, executor=executor),
        st.sweep(st.Reroll(by_function, rolls=3), cost=(0.1, 2), executor=executor).ranges,
    ]


@pytest.fixture(scope="module")
def alone():
    return answers(None)


def test_threads(alone):
    with ThreadPoolExecutor(3) as executor:
        assert answers(executor) == alone


def test_processes(alone):
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert answers(executor) == alone
        with pytest.raises(st.InputError, match="top level"):
            st.simulate(lambda generator: generator.random(), runs=10, executor=executor)


def test_a_dask_cluster_on_loopback(alone):
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster, Client(cluster) as c:
        assert answers(c.get_executor()) == alone


def test_jobs_on_the_command_line(printed):
    line = "compare d20 --cost 1 --simulate 120000 --seed 3 --json"
    assert json.loads(printed(f"{line} --jobs 2")) == json.loads(printed(line))

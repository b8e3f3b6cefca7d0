import math
import pickle
import subprocess
import sys
from statistics import median

import numpy as np
import optuna
import pytest
from optuna.samplers import RandomSampler

from vedette.training.samplers import ParticleSwarmSampler, PolarFoxSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)


@pytest.fixture(params=[ParticleSwarmSampler, PolarFoxSampler], ids=["swarm", "fox"])
def make(request):
    return request.param


def bowl(trial):
    x = trial.suggest_float("x", -5, 5)
    rate = trial.suggest_float("rate", 1e-6, 1, log=True)
    depth = trial.suggest_int("depth", 1, 30)
    kind = trial.suggest_categorical("kind", ["a", "b", "c"])
    return (x - 3) ** 2 + (math.log10(rate) + 5) ** 2 + (depth - 7) ** 2 / 9 + (kind != "c")


def unreliable(trial):
    value = bowl(trial)
    if trial.number % 7 == 0:
        return math.nan
    if trial.number % 7 == 2:
        trial.report(-100, 0)
        raise optuna.TrialPruned
    if trial.number % 7 == 4:
        raise ZeroDivisionError
    return value


def run(sampler, trials, objective=bowl, **options):
    study = optuna.create_study(sampler=sampler, **options)
    study.optimize(objective, n_trials=trials, catch=ZeroDivisionError)
    return study


def path(study):
    return [trial.params for trial in study.trials]


@pytest.mark.parametrize("objective", [bowl, unreliable])
def test_it_does_far_better_than_random_search(make, objective):
    ours, theirs = (
        median(run(sampler(seed=seed), 200, objective).best_value for seed in range(5))
        for sampler in (make, RandomSampler)
    )
    assert ours < theirs / 4


def test_the_method_alone_also_beats_random_search(make):
    def plain(seed):
        return make(seed=seed, sine_start=False, cauchy_mutation=False)

    ours, theirs = (
        median(run(sampler(seed=seed), 200).best_value for seed in range(5))
        for sampler in (plain, RandomSampler)
    )
    assert ours < theirs / 2


def test_maximising_mirrors_minimising(make):
    mirrored = run(make(seed=1), 60, lambda trial: -bowl(trial), direction="maximize")
    assert path(mirrored) == path(run(make(seed=1), 60))


def test_the_seed_and_each_strategy_change_the_search(make):
    variants = [
        make(seed=seed, sine_start=sine, cauchy_mutation=cauchy)
        for seed in (0, 1)
        for sine in (False, True)
        for cauchy in (False, True)
    ]
    assert len({repr(path(run(sampler, 30))) for sampler in variants}) == 8


def test_the_sine_start_follows_the_sine_map(make):
    sampler = make(seed=0, sine_start=True, population_size=12)
    z = np.array([t.value for t in run(sampler, 12, lambda t: t.suggest_float("z", -1, 1)).trials])
    assert z[1:] == pytest.approx(np.sin(2 / z[:-1]))


def test_foxes_scatter_at_four_fifths_of_a_planned_study():
    planned, endless = (path(run(PolarFoxSampler(seed=0, n_trials=n), 100)) for n in (100, None))
    assert planned[:81] == endless[:81]
    assert planned[81:] != endless[81:]


def test_a_new_sampler_rebuilds_its_state_from_the_study(make):
    storage = optuna.storages.InMemoryStorage()
    for trials in (1, 4, 30, 45):
        options = {"storage": storage, "study_name": "resumed", "load_if_exists": True}
        study = run(make(seed=3), trials, unreliable, **options)
    assert path(study) == path(run(make(seed=3), 80, unreliable))


def test_a_pickled_study_goes_on_unchanged(make):
    study = pickle.loads(pickle.dumps(run(make(seed=3), 25)))
    study.optimize(bowl, n_trials=25)
    assert path(study) == path(run(make(seed=3), 50))


def test_a_sampler_used_again_forgets_the_first_study(make):
    sampler = make(seed=3)
    run(sampler, 30, lambda trial: -bowl(trial), study_name="same")
    assert path(run(sampler, 40, study_name="same")) == path(run(make(seed=3), 40))


def test_a_pruned_trial_leads_nobody(make):
    def stopped(error):
        def objective(trial):
            value = bowl(trial)
            if trial.number % 3 == 0:
                trial.report(-100, 0)
                raise error
            return value

        return path(run(make(seed=0), 50, objective))

    assert stopped(optuna.TrialPruned) == stopped(ZeroDivisionError)


def test_workers_with_one_seed_differ_and_get_past_a_trial_that_never_ends(make):
    storage = optuna.storages.InMemoryStorage()
    first = optuna.create_study(storage=storage, sampler=make(seed=0))
    second = optuna.load_study(study_name=first.study_name, storage=storage, sampler=make(seed=0))
    bowl(first.ask())
    for _ in range(50):
        asked = [(study, study.ask()) for study in (first, second, first, second)]
        for study, trial, value in reversed([(s, t, bowl(t)) for s, t in asked]):
            study.tell(trial, value)
    assert len({repr(params) for params in path(first)}) == 201
    assert first.best_value < 0.1


def test_threads_share_one_sampler(make):
    study = optuna.create_study(sampler=make(seed=0))
    study.optimize(bowl, n_trials=100, n_jobs=4)
    assert len({repr(params) for params in path(study)}) == 100


def test_hyperbands_brackets_share_one_population(make):
    def objective(trial):
        trial.report(value := bowl(trial), 0)
        trial.should_prune()
        return value

    pruner = optuna.pruners.HyperbandPruner(max_resource=27)
    assert path(run(make(seed=0), 50, objective, pruner=pruner)) == path(run(make(seed=0), 50))


def test_conditional_parameters_and_dependent_ranges_are_searched(make):
    def objective(trial):
        if trial.suggest_categorical("branch", ["flat", "steep"]) == "flat":
            return 1 + trial.suggest_float("unused", 0, 1)
        top = trial.suggest_float("top", 1, 10)
        return (top - 8) ** 2 + (trial.suggest_float("below", 0, top) - 2) ** 2

    bests = [run(make(seed=seed), 200, objective).best_value for seed in range(10)]
    assert median(bests) < 0.005
    assert max(bests) < 1, "stayed in the branch that only starts better"


def test_a_small_grid_is_hardly_ever_tried_twice(make):
    def objective(trial):
        return sum(abs(trial.suggest_int(name, 0, 4) - 1) for name in "abc")

    assert len({repr(params) for params in path(run(make(seed=0), 60, objective))}) == 60


def test_an_enqueued_good_point_is_followed(make):
    study = optuna.create_study(sampler=make(seed=0))
    study.enqueue_trial({"x": 3.0, "rate": 1e-5, "depth": 7, "kind": "c"})
    study.optimize(bowl, n_trials=100)
    assert median(abs(params["x"] - 3) for params in path(study)[70:]) < 0.5


def test_a_lone_worker_never_rereads_the_study(make, monkeypatch):
    monkeypatch.setattr(optuna.Study, "get_trials", lambda *_, **__: pytest.fail("reread"))
    run(make(seed=0), 50)


@pytest.mark.parametrize("options", [{"population_size": 1}, {"seed": -1}])
def test_bad_options_are_refused(make, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make(**options)


def test_the_samplers_need_only_optuna():
    code = (
        "import sys, optuna, numpy.random, numpy.typing; before = set(sys.modules);"
        "import vedette.training.samplers;"
        "print({n.partition('.')[0] for n in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "{'vedette'}"

"""CPU time of one `ask` and `tell` with ten parameters, as an in-memory study grows.

OMP_NUM_THREADS=1 python -m benchmarks.tuning.cost
"""

import time
from statistics import median

import optuna

from benchmarks.tuning.contenders import DEFAULTS, SAMPLERS, print_table
from benchmarks.tuning.problems import problem

SIZES, ROUNDS, BURST = (100, 1000, 10_000), 8, 5
NAMES = ("random", "tpe", *DEFAULTS)
PROBLEM = problem("sphere", 0)


def seconds_per_trial(study: optuna.Study, trials: int) -> float:
    start = time.process_time()
    for _ in range(trials):
        trial = study.ask(PROBLEM.space)
        study.tell(trial, PROBLEM(trial.params))
    return (time.process_time() - start) / trials


def main() -> None:
    past = optuna.create_study(sampler=SAMPLERS["random"](seed=1))
    seconds_per_trial(past, max(SIZES))
    studies, first = {}, {}
    for name in NAMES:
        for size in SIZES:
            study = studies[name, size] = optuna.create_study(sampler=SAMPLERS[name](seed=0))
            study.add_trials(past.get_trials(deepcopy=False)[:size])
            first[name] = seconds_per_trial(study, 1)
    rounds = [{k: seconds_per_trial(s, BURST) for k, s in studies.items()} for _ in range(ROUNDS)]
    print_table(
        ["ms", *(f"{size:,} trials" for size in SIZES), f"First, on resuming {SIZES[-1]:,}"],
        [
            [
                name,
                *(f"{1e3 * median(times[name, size] for times in rounds):.2f}" for size in SIZES),
                f"{1e3 * first[name]:.1f}",
            ]
            for name in NAMES
        ],
    )


if __name__ == "__main__":
    main()

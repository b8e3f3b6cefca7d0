"""The search of `tests.training.tuning_recipe`, whose first trial hangs until it is killed."""

import os
import signal
from dataclasses import replace

from tests.training import tuning_recipe


def _prepare(data, base, rows):
    fit = tuning_recipe.SEARCH.prepare(data, base, rows)

    def fit_unless_first(settings, report):
        try:
            data.with_name("hung").symlink_to(str(os.getpid()))
        except FileExistsError:
            return fit(settings, report)
        while True:
            signal.pause()

    return fit_unless_first


SEARCH = replace(tuning_recipe.SEARCH, prepare=_prepare)

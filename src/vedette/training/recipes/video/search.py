"""The search behind `vedette video tune`: the teacher's and the student's size and pace."""

from pathlib import Path

import numpy as np
from optuna.distributions import FloatDistribution, IntDistribution

from vedette.training.metrics import area_under_curve
from vedette.training.recipes.video.fitting import fit_student, fit_teacher, student_logits
from vedette.training.recipes.video.material import read_material
from vedette.training.recipes.video.recipe import prepare
from vedette.training.recipes.video.settings import Settings
from vedette.training.tuning.search import Fit, Report, Search


def _prepare(data: Path, base: Settings, rows: int | None) -> Fit[Settings]:
    _, training, validation = prepare(read_material(data), base, lambda _: None)
    # However few the rows, the teacher needs a frame of each class.
    needed = [np.argmax(training.encoded & (training.abnormal == kind)) for kind in (False, True)]
    training = training[
        np.union1d(needed, np.random.default_rng(0).permutation(len(training))[:rows])
    ]

    def fit(settings: Settings, report: Report) -> float:
        teacher, history = fit_teacher(training, validation, settings, None, lambda _: None)
        report(max(epoch.validation for epoch in history))
        student, _ = fit_student(teacher, training, validation, settings, None, lambda _: None)
        return area_under_curve(student_logits(student, validation), validation.abnormal)

    return fit


SEARCH = Search(
    settings=Settings,
    space={
        "width": IntDistribution(48, 240, step=48),
        "rate": FloatDistribution(3e-5, 3e-3, log=True),
        "dropout": FloatDistribution(0.0, 0.6),
        "student_width": IntDistribution(16, 64, step=16),
        "student_rate": FloatDistribution(5e-4, 1e-2, log=True),
    },
    measure="validation AUC of the student",
    prepare=_prepare,
)

"""The search behind `vedette essay tune`: how the default preset's networks learn."""

from pathlib import Path

from optuna.distributions import FloatDistribution, IntDistribution

from vedette.training.recipes.essay.essays import material_of, read_essays
from vedette.training.recipes.essay.fitting import Course
from vedette.training.recipes.essay.settings import Settings
from vedette.training.tuning.search import Fit, Report, Search


def _prepare(data: Path, base: Settings, rows: int | None) -> Fit[Settings]:
    essays = [essay for essay in read_essays([data]) if essay.split != "test"]
    course = Course(material_of(essays, base.leave_out, rows), base)

    def fit(settings: Settings, report: Report) -> float:
        student, _ = course.fit(settings, None, lambda _: None)
        return course.validate(student)

    return fit


SEARCH = Search(
    settings=Settings,
    space={
        "learning_rate": FloatDistribution(1e-5, 5e-4, log=True),
        "weight_decay": FloatDistribution(1e-3, 0.3, log=True),
        "human_weight": FloatDistribution(1.0, 4.0),
        "teacher_epochs": IntDistribution(1, 8),
    },
    measure="validation AUC over word pieces",
    prepare=_prepare,
)

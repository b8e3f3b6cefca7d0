"""What a bundle says about labelled links, asked through the public `check`, rules included."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vedette.core.report import Level
from vedette.qr.checker import Checker
from vedette.training.evaluation.outcomes import Answers, Outcomes, Words
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink

WORDS = Words(
    "honest",
    "phishing",
    {
        Level.CLEAR: "SAFE",
        Level.INCONCLUSIVE: "UNVERIFIED",
        Level.REVIEW: "WARNING",
        Level.ALERT: "BLOCK",
    },
)

_SIGN_IN = re.compile(r"log-?[io]n|sign-?_?in|\b(?:sso|o?auth|accounts?)\b", re.IGNORECASE)
_MIN_COUNTRY_ROWS = 20


def link_outcomes(links: Sequence[LabelledLink], checker: Checker, title: str) -> list[Outcomes]:
    """All the links, then those whose source is not a popularity list, which flatters the model."""
    reports = list(checker.check_many(link.url for link in links))
    domains = [next((code.domain or "" for code in r.details.codes), "") for r in reports]
    sources = np.array([link.source for link in links])
    whole = Outcomes(
        title,
        synthetic=False,
        truth=np.array([link.phishing for link in links]),
        answers=Answers.from_reports(reports),
        groups=[k.group or domain or k.url for k, domain in zip(links, domains, strict=True)],
        slices=_slices(links, sources, domains),
        words=WORDS,
    )
    popular = Settings().popular_by_construction
    natural = ~np.isin(sources, popular)
    if natural.all() or whole.truth[natural].all():
        return [whole]
    return [whole, whole.only(natural, f"{title}, without {', '.join(popular)}")]


def _slices(
    links: Sequence[LabelledLink], sources: NDArray[np.str_], domains: Sequence[str]
) -> dict[str, NDArray[np.bool_]]:
    slices = {"sign-in pages": np.array([bool(_SIGN_IN.search(k.url)) for k in links], np.bool_)}
    slices |= {f"source {source}": sources == source for source in np.unique(sources) if source}
    endings = np.array([domain.rpartition(".")[2] for domain in domains])
    for ending, count in zip(*np.unique(endings, return_counts=True), strict=True):
        if len(ending) == 2 and ending.isalpha() and count >= _MIN_COUNTRY_ROWS:
            slices[f"country .{ending}"] = endings == ending
    return slices

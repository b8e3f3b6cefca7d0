"""The `tune` command, which is the same for every detector.

A detector's `training/recipes/DETECTOR/search.py` must define `SEARCH`, a `Search`, and so may its
`paper/search.py`. The contract, with an example, is in `vedette.training.tuning.search`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from vedette.cli import options
from vedette.cli.progress import tell
from vedette.cli.training_options import Preset

if TYPE_CHECKING:
    from vedette.training.tuning.plan import Plan
    from vedette.training.tuning.study import Result


def add_tune(app: typer.Typer, detector: str, data_help: str) -> None:
    """Register `tune` among a detector's commands."""

    @app.command()
    def tune(
        data: Annotated[Path, Argument(metavar="DATA", help=data_help, exists=True)],
        out: Annotated[
            Path, Option(metavar="DIR", help="Where the study, best settings and plots go.")
        ] = Path(f"{detector}-tuning"),
        preset: Preset = "default",
        sampler: Annotated[
            Literal["pso", "dspfoa", "tpe", "random"],
            Option(case_sensitive=False, help="How settings are chosen."),
        ] = "dspfoa",
        trials: Annotated[
            int, Option(min=1, metavar="N", help="Trials in all, with those of earlier runs.")
        ] = 50,
        rows: Annotated[
            int | None, Option(min=1, metavar="N", help="Search on a sample of this many rows.")
        ] = None,
        settings: Annotated[
            Path | None, Option(metavar="FILE", help="JSON with settings to hold fixed.")
        ] = None,
        workers: Annotated[
            int | None,
            Option(min=1, metavar="N", help="Trials run at once.  [default: 1, or Ray's cores]"),
        ] = None,
        ray: options.Ray = None,
        storage: Annotated[
            str | None,
            Option(
                metavar="URL",
                envvar="VEDETTE_STORAGE",
                help="A database for several machines to share, in place of DIR/study.db.",
            ),
        ] = None,
        prune: Annotated[bool, Option(help="Stop trials that are below the median.")] = True,
        seed: Annotated[int, Option(min=0, metavar="N", help="The sampler's seed.")] = 0,
    ) -> None:
        """Search for the best training settings. An interrupted search resumes."""
        from vedette.core.extras import needs_extra, training_extras

        with needs_extra(training_extras(detector) + ",ray" * bool(ray)):
            if ray:
                import vedette.bulk.cluster  # noqa: F401 - to fail before any work
            module = _search_module(detector, preset)
            from vedette.training.settings import read_overrides
            from vedette.training.tuning import study
            from vedette.training.tuning.plan import Plan, load_search

            fixed = read_overrides(settings, load_search(module).settings) if settings else {}
            plan = Plan(module, data, out, sampler, trials, fixed, rows, seed, prune)
            result = study.tune(plan, tell, url=storage, workers=workers, ray=ray)
        _show(plan, result, detector, preset)


def _search_module(detector: str, preset: str) -> str:
    from importlib.util import find_spec

    recipe = f"vedette.training.recipes.{detector}"
    if preset == "paper":
        recipe += ".paper"
        if not (find_spec(recipe) and find_spec(f"{recipe}.search")):
            raise typer.BadParameter(f"{detector}'s paper preset has no search of its own.")
    return f"{recipe}.search"


def _show(plan: "Plan", result: "Result", detector: str, preset: str) -> None:
    from shlex import join

    from vedette.core.text import printable
    from vedette.training.tuning.plan import SETTINGS_FILE

    default = "" if result.default_score is None else f" (defaults: {result.default_score:.4f})"
    typer.echo(f"Trial {result.best.number} is the best of {result.trials}.")
    typer.echo(f"Its {plan.search.measure} is {result.best.value:.4f}{default}.\n")
    rows = [("Setting", "Best", "Default")] + [
        (name, _short(result.best.params[name]), _short(value))
        for name, value in plan.defaults.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, best, usual in rows:
        typer.echo(f"  {name:<{widths[0]}}  {best:>{widths[1]}}  {usual:>{widths[2]}}")
    command = ["vedette", detector, "train", plan.data, "--settings", plan.out / SETTINGS_FILE]
    command += [] if preset == "default" else ["--preset", preset]
    typer.echo("\nPlots: " + printable(", ".join(map(str, result.plots))))
    typer.echo(printable(f"Next:  {join(map(str, command))} --out DIR"))


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)

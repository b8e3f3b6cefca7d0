"""Opens the stored study that belongs to a search."""

import hashlib
import time
import warnings
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, cast

import optuna
from optuna.exceptions import DuplicatedStudyError, ExperimentalWarning, StorageInternalError
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, Trial
from sqlalchemy import URL, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from vedette.core.errors import VedetteError
from vedette.training.tuning.plan import (
    CONVERGENCE_FILE,
    IMPORTANCE_FILE,
    SETTINGS_FILE,
    STUDY_FILE,
)

HEARTBEAT_SECONDS, GRACE_SECONDS = 5, 30
"""A trial that has been silent for the longer time counts as killed."""

_BUSY_SECONDS = 60
_ATTEMPTS, _PAUSE_SECONDS = 4, 0.3
_NOT_DATA = (
    f"{STUDY_FILE}*",
    SETTINGS_FILE,
    CONVERGENCE_FILE,
    IMPORTANCE_FILE,
    "*.log",
    "nohup.out",
)


def sqlite_url(path: Path) -> str:
    """The URL of a database file, whatever characters its name has."""
    return URL.create("sqlite", database=str(path.resolve())).render_as_string()


def digest(data: Path, choices: object) -> str:
    """Names all that scores depend on, so that only comparable trials ever share a study."""
    below = sorted(path.relative_to(data).parts for path in data.rglob("*") if path.is_file())
    whole = hashlib.sha256(ascii(choices).encode())
    for parts in filter(_may_be_data, below) if data.is_dir() else [()]:
        # A folder's name may be its files' label.
        whole.update(ascii(parts).encode())
        with data.joinpath(*parts).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:12]


def other_studies(url: str) -> int:
    """How many studies the database holds beside the one that was just opened."""
    return len(optuna.get_all_study_names(url)) - 1


def _may_be_data(parts: tuple[str, ...]) -> bool:
    """A search's own results and log change as it runs, wherever the user keeps them."""
    hidden = any(part.startswith(".") for part in parts)
    return not hidden and not any(fnmatch(parts[-1], pattern) for pattern in _NOT_DATA)


def open_study(url: str, name: str, first: dict[str, Any]) -> optuna.Study:
    """Load the study, or create it with the settings `first` in its queue.

    Messages leave out the URL, which may hold a password.
    """
    attempt = 1
    while True:
        try:
            return _open(url, name, first)
        except ArgumentError as error:
            raise VedetteError(
                "--storage takes a database URL, such as sqlite:///study.db or "
                "postgresql://user@host/name."
            ) from error
        except ImportError as error:
            raise VedetteError(f"Install this database's driver: {error.__cause__}.") from error
        except (DBAPIError, StorageInternalError) as error:
            # Workers that start together race to create the tables.
            if attempt == _ATTEMPTS:
                cause = error.orig if isinstance(error, DBAPIError) else error
                raise VedetteError(f"Cannot open the study's database: {cause}.") from error
            time.sleep(attempt * _PAUSE_SECONDS)
            attempt += 1


def beat(trial: Trial) -> None:
    """Record a heartbeat now. A trial that is killed before its first one never goes stale."""
    stored = cast(RDBStorage, trial.storage)
    study_id = stored.get_study_id_from_name(trial.study.study_name)
    stored.record_heartbeat(stored.get_trial_id_from_study_id_trial_number(study_id, trial.number))


def fail_killed_trials(study: optuna.Study) -> None:
    """Give up on trials whose worker is gone, and queue their settings again."""
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        optuna.storages.fail_stale_trials(study)


def _open(url: str, name: str, first: dict[str, Any]) -> optuna.Study:
    sqlite = make_url(url).get_backend_name() == "sqlite"
    patient = {"connect_args": {"timeout": _BUSY_SECONDS, "isolation_level": None}}
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        storage = RDBStorage(
            url,
            patient if sqlite else {"pool_pre_ping": True},
            heartbeat_interval=HEARTBEAT_SECONDS,
            grace_period=GRACE_SECONDS,
            heartbeat_stale_trial_callback=_retry_once,
        )
    if sqlite:
        # It ignores Optuna's row locks, so two workers could otherwise take one queued trial.
        event.listen(storage.engine, "begin", lambda link: link.exec_driver_sql("BEGIN IMMEDIATE"))
    try:
        study = optuna.create_study(storage=storage, study_name=name, direction="maximize")
    except DuplicatedStudyError:
        return optuna.load_study(storage=storage, study_name=name)
    # Of commands that start together only one creates the study, so this is queued once.
    study.enqueue_trial(first)
    return study


def _retry_once(study: optuna.Study, killed: FrozenTrial) -> None:
    """Only once, since the settings themselves may have been what ran out of memory."""
    if "retry_of" not in killed.user_attrs:
        study.enqueue_trial(killed.params, user_attrs={"retry_of": killed.number})

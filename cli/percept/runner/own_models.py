"""Loading users' own models, and checking them against those that a stored run used."""

import hashlib
import pkgutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType

from percept import limits
from percept.catalogue import Experiment
from percept.config.own_models import OwnModel, run_file
from percept.errors import InputError
from percept.runner.directory import shown
from percept.runner.files import sha256
from percept.runner.moving import relocated
from percept.runner.runtime import cache_folder, jax_settings
from percept.runner.stored import Run


@dataclass(frozen=True)
class GivenModels:
    files: Sequence[Path] = ()
    objects: Sequence[object] = ()


def load_models(experiment: Experiment, given: GivenModels) -> tuple[OwnModel, ...]:
    if not given.files and not given.objects:
        return ()
    if not experiment.model_class:
        raise InputError(f"{experiment.name} takes no models of your own.")
    kind = pkgutil.resolve_name(experiment.model_class)
    files = dict.fromkeys(file.expanduser().resolve() for file in given.files)
    with jax_settings():  # A file's own arrays are then the same here as on a worker.
        models = [model for file in files for model in _from_file(file, kind)]
    for each in given.objects:
        if not isinstance(each, kind):
            raise InputError(f"`models` takes names and {kind.__name__} objects, but got a {type(each).__name__}.")
        if not _is_built_in(each):
            models.append(_from_object(each))
    names = [model.name for model in models]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two of your models are named {repeated[0]}. Give each a name of its own.")
    return tuple(models)


def _is_built_in(model: object) -> bool:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("percept_models.")]
    values = [value for module in modules for value in vars(module).values()]
    values += [inner for value in values if isinstance(value, dict) for inner in value.values()]
    return any(value is model for value in values)


def _from_file(file: Path, kind: type) -> list[OwnModel]:
    try:
        with file.open("rb") as opened:
            source = opened.read(limits.MODEL_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the model file {shown(file)}: {error.strerror}.") from None
    if len(source) > limits.MODEL_FILE_BYTES:
        raise InputError(f"{shown(file)}: a model file may be at most {limits.MODEL_FILE_BYTES // 2**20} MB.")
    digest = hashlib.sha256(source).hexdigest()
    found = {
        id(value): OwnModel(_name(value), digest, file, source, variable)
        for variable, value in run_file(file, source).items()
        if isinstance(value, kind) and not _is_built_in(value)
    }
    if not found:
        raise InputError(f"{file.name} defines no model. Assign one to a name, as in `mine = {kind.__name__}(...)`.")
    return list(found.values())


def _name(model: object) -> str:
    return str(model.name)  # type: ignore[attr-defined]


def _from_object(model: object) -> OwnModel:
    seen: list[FunctionType] = []
    digest = hashlib.sha256("\n".join(_contents(model, seen)).encode()).hexdigest()
    return OwnModel(_name(model), digest, Path(seen[0].__code__.co_filename) if seen else None, given=model)


def _contents(value: object, seen: list[FunctionType]) -> Iterator[str]:
    """What an object holds, with the code of the user's functions and all that they refer to, but no addresses."""
    inner: Sequence[object] = ()
    if isinstance(value, FunctionType):
        yield value.__name__
        if value not in seen and not str(value.__module__).startswith(("percept_models", "jax", "numpy", "scipy")):
            seen.append(value)
            used = [value.__globals__.get(name) for name in value.__code__.co_names]
            inner = [
                value.__code__,
                value.__defaults__,
                *used,
                *(cell.cell_contents for cell in value.__closure__ or ()),
            ]
    elif isinstance(value, CodeType):
        inner = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, partial):
        inner = [value.func, value.args, value.keywords]
    elif is_dataclass(value) and not isinstance(value, type):
        inner = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, Mapping):
        inner = list(value.items())
    elif isinstance(value, list | tuple):
        inner = value
    elif isinstance(value, str | bytes | int | float):
        yield repr(value)
    elif hasattr(value, "tolist") and not isinstance(value, type):
        yield repr(value.tolist())
    elif hasattr(value, "__wrapped__"):
        inner = [value.__wrapped__]
    for each in inner:
        yield from _contents(each, seen)


def _approval(digest: str) -> Path:
    return cache_folder() / "models" / hashlib.sha256(digest.encode()).hexdigest()


def approve(models: Sequence[OwnModel]) -> None:
    """Notes that this user has run these files, so that resuming may run them again unasked."""
    for model in (model for model in models if model.source):
        with suppress(OSError):  # Resuming then asks for the file.
            _approval(model.sha256).parent.mkdir(parents=True, exist_ok=True)
            _approval(model.sha256).touch()


def models_to_resume(run: Run, given: GivenModels) -> tuple[OwnModel, ...]:
    """A run from somebody else cannot choose code to run: a file is run unasked only if this user has run it."""
    refusal = f"Cannot resume {shown(run.path)}"
    models = {model.name: model for model in load_models(run.experiment, given)}
    recorded = relocated(run.manifest.get("models", {}), run)
    for name, record in recorded.items():
        if name in models:
            continue
        if record["file"] is None:
            raise InputError(f"{refusal}: its model {name} was an object. Use percept.resume(run, models=[...]).")
        file = Path(record["file"])
        if not file.is_file():
            raise InputError(f"{refusal}: its model file {file} is gone. Give it with --model.")
        if sha256(file) != record["sha256"]:
            raise InputError(f"{refusal}: its model file {file} has changed. Put it back, or start anew.")
        if not _approval(record["sha256"]).exists():
            raise InputError(f"{refusal} without running the code in {file}. If you trust it, give it with --model.")
        models = {model.name: model for model in load_models(run.experiment, GivenModels([file]))} | models
    if added := models.keys() - recorded.keys():
        raise InputError(f"{refusal}: it was started without the model {min(added)}.")
    ordered = tuple(models[name] for name in recorded)
    refuse_changed_models(ordered, run, refusal)
    return ordered


def refuse_changed_models(models: Sequence[OwnModel], run: Run, refusal: str) -> None:
    recorded = run.manifest.get("models", {})
    for model in models:
        then = recorded.get(model.name)
        # A file's hash and an object's cannot be compared.
        if then and (then["file"] is None) == (model.source is None) and then["sha256"] != model.sha256:
            where = f" in {model.file}" if model.source else ""
            raise InputError(f"{refusal}: the model {model.name}{where} has changed since. Put it back, or start anew.")

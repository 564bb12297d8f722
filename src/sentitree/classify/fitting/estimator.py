"""`fit` as a scikit-learn estimator."""

import os
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from sentitree.classify.fitting.run import fit_table
from sentitree.classify.fitting.table import split_table
from sentitree.classify.predict.export import export_model
from sentitree.classify.predict.prediction import Prediction
from sentitree.classify.predict.predictor import Predictor, load, rows_of
from sentitree.core.settings.base import validate
from sentitree.core.settings.fitting import FitSettings
from sentitree.core.store.folders import refuse_foreign_files, reserved
from sentitree.inputs.labels import class_names
from sentitree.inputs.rows.label_cells import refuse_joined_labels
from sentitree.nets.training.stored import KIND


class Classifier(ClassifierMixin, BaseEstimator):
    """A calibrated text classifier. The parameters are the options of `sentitree fit`.

    It learns from every row that it is given, so scoring it is left to the caller. A row without
    text or label is left out of training. A text that is missing, or in a script that it was not
    trained on, is answered with the classes' shares.
    """

    __module__ = "sentitree"  # a pickle names the public class, wherever this file moves

    def __init__(
        self,
        *,
        fast: bool = False,
        vectors: str | os.PathLike[str] | None = None,
        precision: str | None = None,
        parser: str | os.PathLike[str] | None = None,
        minutes: float | None = None,
        seed: int = 1,
        any_language: bool = False,
    ) -> None:
        self.fast = fast
        self.vectors = vectors
        self.precision = precision
        self.parser = parser
        self.minutes = minutes
        self.seed = seed
        self.any_language = any_language

    def fit(self, X: Any, y: Any) -> Self:
        """`X` is the texts: a list, a Series, or a table of one column. `y` is their labels."""
        values = {
            k: v.item() if isinstance(v, np.generic) else v for k, v in self.get_params().items()
        }
        values["vectors"] = self.vectors and os.fspath(self.vectors)
        settings = validate(FitSettings, values, "Classifier")
        if y is None:
            raise ValueError("Classifier requires y to be passed, but the target y is None")
        texts, labels = _texts(X), _labels(y)
        check_consistent_length(texts, labels)
        named = class_names(labels)
        spelled: dict[str, Any] = {}  # each class's commonest label, of the user's own type
        for (name, label), _ in Counter(zip(named, labels, strict=True)).most_common():
            spelled.setdefault(name, label)
        spelled.pop("", None)
        check_classification_targets(np.array([spelled[name] for name in named if name]))
        classes, order = np.unique(np.array(list(spelled.values())), return_index=True)
        names = [list(spelled)[at] for at in order]
        rows = [  # an unlabelled tree's own root must not label it
            replace(row, label=name, line=line, tree=row.tree if name else None)
            for line, (row, name) in enumerate(zip(rows_of(texts, names), named, strict=True), 1)
        ]
        refuse_joined_labels(rows)
        model = _ModelFolder()
        fit_table(split_table("the data", rows, [], names, settings), settings, model.path)
        counts = Counter(filter(None, named))
        self._model, self.classes_ = model, classes
        self.class_prior_ = np.array([counts[name] / counts.total() for name in names])
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(texts, classes), in the order of `classes_`."""
        check_is_fitted(self)
        found = self._model.predictor.predict_proba(_texts(X))
        return np.where(np.isnan(found), self.class_prior_, found)

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label, which is read as `fit` reads it."""
        answers, names = self.predict_proba(X).argmax(axis=1), self._model.predictor.classes
        gold = np.array(class_names(_labels(y), names))
        weights = (gold != "") * (1 if sample_weight is None else np.asarray(sample_weight))
        return float(accuracy_score(gold, np.array(names)[answers], sample_weight=weights))

    def explain(self, X: Any) -> list[Prediction]:
        """Each text's tree, and the phrases that decided."""
        check_is_fitted(self)
        predictions = self._model.predictor.predict(_texts(X))
        for prediction in predictions:
            prediction.phrases()  # found now, as the model's folder goes with this classifier
        return predictions

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model folder, which `sentitree.load` and the commands open."""
        check_is_fitted(self)
        refuse_foreign_files(Path(path), KIND)
        with reserved(Path(path)):
            export_model(self._model.path, Path(path), None)

    def __getstate__(self) -> dict[str, Any]:
        """The model folder as its files' bytes, so that a pickle names no other class of ours."""
        return vars(self) | ({"_model": self._model.files()} if "_model" in vars(self) else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._model = _ModelFolder(state["_model"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, False
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


class _ModelFolder:
    """A model folder that lasts as long as this object."""

    def __init__(self, files: dict[str, bytes] | None = None) -> None:
        root = tempfile.mkdtemp(prefix="sentitree-")
        weakref.finalize(self, _remove, root, os.getpid())
        self.path = Path(root, "model")
        for name, content in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    @cached_property
    def predictor(self) -> Predictor:
        return load(self.path)

    def files(self) -> dict[str, bytes]:
        files = (file for file in sorted(self.path.rglob("*")) if file.is_file())
        return {file.relative_to(self.path).as_posix(): file.read_bytes() for file in files}


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker shares the folder
        shutil.rmtree(folder, ignore_errors=True)


def _texts(X: Any) -> list[str]:
    """A missing text becomes an empty one."""
    if isinstance(X, str | bytes | Mapping):
        raise TypeError(f"X should be a list of texts, not a {type(X).__name__}")
    array = np.asarray(X if hasattr(X, "__array__") else list(X), dtype=object)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"X has the shape {array.shape}; pass one column, such as data['text']")
    texts = np.where(pd.isna(array), "", array).ravel().tolist()
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"X[{index}] is {text!r:.40}, not a string")
    return texts


def _labels(y: Any) -> list[Any]:
    """With None for a missing value of any type."""
    labels = column_or_1d(np.asarray(y, dtype=object), warn=True)
    for index, label in enumerate(labels):
        if isinstance(label, list | tuple | set | dict | np.ndarray):
            raise ValueError(f"y[{index}] is {label!r:.40}; give each row one label, by itself")
    return [None if pd.isna(label) else label for label in labels]

import pickle
import pickletools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import sentitree


@pytest.fixture(scope="module")
def classifier(store):
    return sentitree.Classifier(fast=True, parser=store.model, minutes=0)


@pytest.fixture(scope="module")
def data(reviews):
    return pd.DataFrame(reviews, columns=["text", "label"], index=range(500, 380, -1))


def modules_of_ours(packed):
    names = (value for _, value, _ in pickletools.genops(packed) if isinstance(value, str))
    return {name for name in names if name.split(".")[0] == "sentitree"}


# scikit-learn's other checks feed it matrices of numbers.
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
    ],
)
def test_scikit_learns_checks(check):
    getattr(estimator_checks, check)("Classifier", sentitree.Classifier())


def test_it_works_in_a_pipeline_and_cross_validation(classifier, data):
    lower = FunctionTransformer(lambda table: table["text"].str.lower())
    pipeline = make_pipeline(lower, classifier)
    assert is_classifier(pipeline)
    assert cross_val_score(pipeline, data, data.label, cv=2, scoring="f1_macro").min() > 0.9


@pytest.mark.slow
def test_it_works_in_a_search(classifier, data):
    search = GridSearchCV(classifier, {"seed": np.arange(2)}, cv=2, scoring="neg_log_loss")
    assert search.fit(data.text, data.label).predict(["the soup is thin."]).tolist() == ["bad"]


def test_missing_values_labels_of_any_type_pickles_and_saving(classifier, data, tmp_path):
    texts, labels = data.text.astype("string"), data.label.map({"bad": -1, "plain": 2, "good": 10})
    texts.iloc[:3], labels = pd.NA, labels.astype("Int64").mask(np.arange(120) == 5)
    fitted = clone(classifier).fit(texts, labels)
    assert fitted.get_params() == classifier.get_params()
    assert fitted.classes_.tolist() == [-1, 2, 10]
    new = pd.Series(["the film is superb.", None, np.nan, "the plot is awful."])
    found = fitted.predict_proba(new)
    assert found[1] == pytest.approx(labels.value_counts(normalize=True).sort_index().tolist())
    assert fitted.predict(new.to_frame())[[0, 3]].tolist() == [10, -1]
    assert "superb" in fitted.explain(new)[0].phrases()[0]

    fitted.save(tmp_path / "model")
    packed, folder = pickle.dumps(fitted), fitted._model.path
    del fitted
    assert not folder.exists()
    assert modules_of_ours(packed) == {"sentitree"}
    assert (pickle.loads(packed).predict_proba(new) == found).all()
    assert sentitree.load(tmp_path / "model").predict_proba([new[0]])[0] == pytest.approx(found[0])
    assert modules_of_ours(pickle.dumps(sentitree.load(tmp_path / "model"))) == {"sentitree"}
    assert pickle.loads(pickle.dumps(classifier)).get_params() == classifier.get_params()


def test_labels_become_classes_as_they_do_in_a_file(classifier, data):
    labels = [label.replace("plain", "plain \ud83d") for label in data.label]
    labels[:4] = [f" {label.upper()}" for label in labels[:4]]
    labels[4:8] = ["", "  ", "#N/A", "NULL"]
    fitted = clone(classifier).fit(data.text, labels)
    assert fitted.classes_.tolist() == ["bad", "good", "plain \ud83d"]
    assert fitted.class_prior_.sum() == pytest.approx(1)
    assert fitted.score(data.text[:8], labels[:8]) == 1


def test_wrong_input_is_named(classifier, data):
    with pytest.raises(NotFittedError):
        classifier.predict(["fine"])
    with pytest.raises(ValueError, match="one column"):
        classifier.fit(data, data.label)
    with pytest.raises(TypeError, match=r"X\[0\] is 0, not a string"):
        classifier.fit(range(120), data.label)
    with pytest.raises(ValueError, match="continuous"):
        classifier.fit(data.text, np.linspace(0, 1, 120))
    with pytest.raises(ValueError, match="inconsistent numbers"):
        classifier.fit(data.text, data.label[1:])
    with pytest.raises(ValueError, match="every row has the label"):
        classifier.fit(data.text, ["good"] * 120)


@pytest.mark.slow
def test_naming_the_public_classes_imports_no_torch():
    program = (
        "import sys, sentitree; assert 'numpy' not in sys.modules; "
        "sentitree.Classifier(), sentitree.train; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a", "b", "a|b"], "looks like 2 labels"), ([["a"], ["b"], ["a", "b"]], "one label")],
)
def test_several_labels_for_a_text_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        sentitree.Classifier().fit(["Cold soup", "Kind staff", "Loud room"], labels)

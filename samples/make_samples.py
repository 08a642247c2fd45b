"""Write real models' held-out predictions on public data sets that come with statsmodels and scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from statsmodels.datasets import anes96, randhie

HERE = Path(__file__).parent
SEED = 0


def _people() -> tuple[pd.DataFrame, np.ndarray, pd.Index, pd.Index]:
    people = randhie.load_pandas().data
    frequent = (people.pop("mdvis") >= 8).to_numpy()
    train, test = train_test_split(people.index, test_size=4000, stratify=frequent, random_state=SEED)
    return people, frequent, train, test


def _boosted(depth: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(max_depth=depth, learning_rate=0.05, random_state=SEED)


def frequent_visits() -> pd.DataFrame:
    """Who sees a doctor eight or more times in a year? Two models, and two columns to slice by."""
    people, frequent, train, test = _people()
    models = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "boosted": _boosted(5),
    }
    held_out = people.loc[test]
    rated = [held_out[column] == 1 for column in ("hlthg", "hlthf", "hlthp")]
    return pd.DataFrame(
        {
            "frequent": np.where(frequent[test], "yes", "no"),
            **{
                name: model.fit(people.loc[train], frequent[train]).predict_proba(held_out)[:, 1].round(4)
                for name, model in models.items()
            },
            "health": np.select(rated, ["good", "fair", "poor"], "excellent"),
            "care": np.where(held_out["lncoins"] == 0, "no coinsurance", "coinsurance"),
        }
    )


def runs() -> dict[str, pd.DataFrame]:
    """The same question, as the live model and three training runs would each write it."""
    people, frequent, train, test = _people()
    models = {"live": make_pipeline(StandardScaler(), LogisticRegression())}
    models |= {f"runs/depth-{depth}/predictions": _boosted(depth) for depth in (2, 4, 8)}
    return {
        name: pd.DataFrame(
            {
                "id": test,
                "y_true": frequent[test].astype(int),
                "y_score": model.fit(people.loc[train], frequent[train]).predict_proba(people.loc[test])[
                    :, 1
                ],
            }
        ).round(4)
        for name, model in models.items()
    }


def retrained() -> pd.DataFrame:
    """A boosted model fitted anew, on three samples that share no row with those of frequent_visits."""
    people, frequent, rest, _ = _people()
    train, held_out = train_test_split(rest, test_size=6000, stratify=frequent[rest], random_state=SEED)
    model = _boosted(5).fit(people.loc[train], frequent[train])
    samples = {"train": train[:3000], "validation": held_out[:3000], "test": held_out[3000:]}
    return pd.concat(
        pd.DataFrame(
            {
                "split": name,
                "frequent": np.where(frequent[rows], "yes", "no"),
                "boosted": model.predict_proba(people.loc[rows])[:, 1].round(4),
            }
        )
        for name, rows in samples.items()
    )


def digits() -> pd.DataFrame:
    """Which digit is this? A probability for each of ten classes."""
    pixels, digit = load_digits(return_X_y=True)
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    probabilities = cross_val_predict(model, pixels, digit, cv=5, method="predict_proba")
    columns = {f"proba_{label}": probabilities[:, label].round(5) for label in range(10)}
    return pd.DataFrame({"y_true": digit, **columns})


def party() -> pd.DataFrame:
    """Which party does a voter identify with? Predicted labels, and no scores."""
    voters = anes96.load_pandas().data
    names = np.array(["Democrat"] * 2 + ["Independent"] * 3 + ["Republican"] * 2)
    truth = names[voters["PID"].astype(int)]
    features = voters[["selfLR", "ClinLR", "DoleLR", "age", "educ", "income"]]
    model = DecisionTreeClassifier(max_depth=4, min_samples_leaf=15, random_state=SEED)
    return pd.DataFrame({"truth": truth, "prediction": cross_val_predict(model, features, truth, cv=5)})


if __name__ == "__main__":
    tables = {sample.__name__: sample() for sample in (frequent_visits, retrained, digits, party)}
    for name, table in (tables | runs()).items():
        (HERE / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(HERE / f"{name}.csv", index=False, lineterminator="\n")

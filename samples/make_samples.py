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


def frequent_visits() -> pd.DataFrame:
    """Who sees a doctor eight or more times in a year? Two models, and two columns to slice by."""
    people = randhie.load_pandas().data
    frequent = (people.pop("mdvis") >= 8).to_numpy()
    train, test = train_test_split(people.index, test_size=4000, stratify=frequent, random_state=SEED)
    models = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "boosted": HistGradientBoostingClassifier(max_depth=5, learning_rate=0.05, random_state=SEED),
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
    for sample in (frequent_visits, digits, party):
        sample().to_csv(HERE / f"{sample.__name__}.csv", index=False, lineterminator="\n")

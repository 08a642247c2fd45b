"""Make a table of predictions from a header that says what each column holds."""

import numpy as np

ROWS = 240


def values(classes=(0, 1), seed=0):
    """By kind. The last class is the one that a lone score is of."""
    rng, names, size = np.random.default_rng(seed), np.array(classes), len(classes)
    truth = rng.integers(size, size=ROWS)
    kinds = {"y": names[truth], "y#": truth}
    for mark in ("", "2", "3"):
        logits = rng.normal(size=(ROWS, size)) + 1.6 * np.eye(size)[truth]
        each = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        top, last = each.argmax(axis=1), each[:, -1]
        tuned = (last >= 0.3).astype(int)
        own = {
            "p": last,
            "1-p": 1 - last,
            "logit": np.log(last / (1 - last)),
            "points": np.round(300 + 500 * last),
            "d": names[top],
            "d#": top,
            "conf": each.max(axis=1),
            "conf%": 100 * each.max(axis=1),
            "tuned": names[tuned],
            "tunedconf": np.where(tuned, last, 1 - last),
            "list": each.tolist(),
            "logits": logits.tolist(),
            "correct": top == truth,
            **{f"p[{at}]": each[:, at] for at in range(size)},
            **{f"logit[{at}]": logits[:, at] for at in range(size)},
        }
        kinds |= {kind + mark: column for kind, column in own.items()}
    return kinds | {
        "id": np.arange(ROWS),
        "text": np.array([f"row {at}" for at in range(ROWS)]),
        "unit": rng.random(ROWS),
        "amount": rng.gamma(2, 50, ROWS),
        "flag": rng.integers(2, size=ROWS),
        "driver": np.where(rng.random(ROWS) < 0.8, truth == size - 1, truth == 0).astype(int),
        "group": rng.choice(["north", "south", "west"], ROWS),
        "words": rng.choice(["low", "high"], ROWS),
    }


def table(header, classes=(0, 1)):
    """From such as "Actual=y, oof_prob=p"."""
    kinds = values(classes)
    return {name: kinds[kind] for name, _, kind in (item.rpartition("=") for item in header.split(", "))}

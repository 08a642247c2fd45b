"""Every cut-off of the review, once. docs/findings.md gives the rules that use them."""

ALPHA = 0.05

# The amount of data, in effective rows or clusters
FEW_IN_ALL = 100
FEW = 30
"""In a class or a slice: its numbers are rough."""
TOO_FEW = 10
"""In one of two classes: tests find differences that are not there."""
IMBALANCE = 4
"""The largest class over the smallest."""
RARE = 0.1
MANY_LEFT_OUT = 0.1
"""Of all the rows, or of a slice."""
MOST_UNSCORED = 0.01
"""Of any class."""

# Skill
INVERTED_AUC = 0.47
RANKING_AUC = 0.55
AGREEMENT = 0.05
"""Kappa, or balanced accuracy on the same scale."""
USEFUL_AUC = 0.6
USEFUL_AGREEMENT = 0.2
"""While an interval reaches these two, a useful model has not been ruled out."""
TOO_GOOD = 0.995
TOO_GOOD_BOUND = 0.75
ORDINARY_AUC = 0.95
"""Beside slices below this, a near-perfect one is suspect by itself."""
COARSE_SCORES = 10
DISAGREEMENT = 0.01

# Differences between models, or from guessing
SHARE_THAT_MATTERS = 0.02
"""Of what the baseline still gets wrong."""
RELATIVE_CHANGE_THAT_MATTERS = 0.05
"""Of a measure that is itself small, such as the average precision of a rare event."""
OTHER_MEASURES_LEVEL = ALPHA / 5
COLLAPSED = 0.5
"""A class whose recall falls to this share of the baseline's is too high a price for a gain in others."""
SLICE_MEASURES = 3
"""On this many measures, at most, a challenger is tested in each slice."""

# Thresholds and errors
LOW_RECALL = 0.3
ACCURACY_GAIN = 0.02
YOUDEN_GAIN = 0.15
COST_SAVING = 0.1
CONFUSED_SHARE = 0.2
CONFUSED_RATIO = 1.5
ALIKE = 1.25
"""Rates within this ratio of each other are called alike: the four-fifths rule."""

# Calibration. A factor is between the observed and the expected rate of the rarer outcome.
CALIBRATION_LEVEL = ALPHA / 5
"""For each family of tests: the level, the slope, the bands, the classes and the slices."""
BELIEVABLE_FACTOR = 4 / 3
OFF_FACTOR = 1.2
OFF_OVERALL_GAP = 0.04
FAR_FACTOR = 1.5
FAR_GAP = 0.1
GAIN_THAT_MATTERS = 0.03
"""Of the log loss, by recalibration."""

# Slices
RANKING_LEVEL = 2 * ALPHA / 3
"""Two-sided, though only a lower value counts."""
GAP_THAT_MATTERS = 0.05
NARROW_GAP = 0.01
"""It matters where it doubles the errors."""
GRADE_GAP = 0.1
"""Between neighbouring slices' scores, as a share of their range, if the slices are cut from the score."""

# Other samples and earlier reports
BETWEEN_SAMPLES = 5
"""Times what matters between models: no two real samples are quite alike."""
LEAST_DROP = 0.005
DROP_THAT_ALWAYS_MATTERS = 0.03
"""Both for a measure that runs from 0 to 1."""
SAME_BALANCE = 1.05
"""The factor within which class shares count as unchanged."""
SHIFTED = 0.1
FAR_SHIFTED = 0.25
"""Both of the population stability index."""

from grader.judge.authoring import mistake

mistake(
    "adaboost",
    "uniform initial weights",
    {"np.where(y == 1, 0.5 / np.sum(y == 1), 0.5 / np.sum(y == -1))": "np.ones(len(y)) / len(y)"},
    "All your samples start with the same weight. Here each class starts with half of the total.",
)
mistake(
    "adaboost",
    "half missing from alpha",
    {"/ error) / 2": "/ error)"},
    "Your first alpha is twice too large, and the weights inherit that. Look at the factor before the log.",
)
mistake(
    "adaboost",
    "weights not normalized",
    {"X)) / Z": "X))"},
    "After the first round your weights no longer sum to 1, so the later errors come out too small.",
)
mistake(
    "adaboost",
    "weights updated backwards",
    {"np.exp(-alpha": "np.exp(alpha"},
    "Your update favours the samples that are already right. Which ones should the next stump attend to?",
)
mistake(
    "adaboost",
    "weights never updated",
    {"D = D * np.exp(-alpha * y * _predict(stump, X)) / Z": "pass"},
    "Every round picks the same stump, because find_best_weak keeps seeing the initial weights.",
)
mistake(
    "adaboost",
    "bound not accumulated",
    {"np.cumprod(normalizers)": "np.array(normalizers)"},
    "You return each round's own Z. The bound after a round depends on all rounds up to it.",
)
mistake(
    "adaboost",
    "one round short",
    {"range(num_steps)": "range(num_steps - 1)"},
    "You make one round fewer than num_steps.",
)
mistake(
    "adaboost",
    "stops at an error of 0.4",
    {"error >= 0.5": "error >= 0.4"},
    "You stop at a stump that is weak but still better than a guess. Any error below 0.5 is of use.",
)
mistake(
    "adaboost",
    "error clipped at 0.05",
    {"max(error, 1e-12)": "max(error, 0.05)"},
    "You raise small errors to 0.05, so a very good stump gets too little say. Only 0 needs a guard.",
)

for function in ("adaboost_classify", "compute_error"):
    mistake(
        function,
        "parity ignored",
        {'stump["parity"] * (': "("},
        "All your stumps say 1 above their threshold. Those with parity -1 should say the opposite.",
    )
    mistake(
        function,
        "alpha ignored",
        {'strong_classifier["alpha"][:, None] * votes': "votes"},
        "All your stumps have an equal say. Each vote should count as much as its alpha.",
    )
    mistake(
        function,
        "distances for votes",
        {'np.sign(stump["parity"]': '(stump["parity"]'},
        "Your stumps vote more strongly far from their threshold. A stump says only 1 or -1.",
    )
mistake(
    "adaboost_classify",
    "scores for labels",
    {"np.where(scores > 0, 1, -1)": "scores"},
    "You return the weighted sum of the votes. The class is its sign.",
)
mistake(
    "adaboost_classify",
    "loop over the samples",
    {"np.where(scores > 0, 1, -1)": "np.array([1 if score > 0 else -1 for score in scores])"},
    "A loop over the stumps is fine. Each of them can judge a whole row of X at once.",
    slow=True,
)

mistake(
    "compute_error",
    "errors of single stumps",
    {"np.cumsum(_weighted_votes(strong_classifier, X), axis=0)": "_weighted_votes(strong_classifier, X)"},
    "You rate each stump on its own. Each entry should rate the joint vote of all stumps up to it.",
)
mistake(
    "compute_error",
    "prefixes one short",
    {"np.sign(scores)": "np.sign(scores - _weighted_votes(strong_classifier, X))"},
    "Your first entry rates a classifier with no stumps, and the last stump is never used.",
)
mistake(
    "compute_error",
    "counts for rates",
    {"np.mean(": "np.sum("},
    "You return the number of misclassified samples. The task asks for their share.",
)

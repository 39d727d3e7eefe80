from grader.judge.authoring import mistake

for function in ("perceptron", "kozinec"):
    mistake(
        function,
        "swapped classes",
        {"np.where(y == 0, 1, -1)": "np.where(y == 1, 1, -1)"},
        "Your hyperplane faces the wrong way. In this lab a positive score means class 0.",
    )
    mistake(
        function,
        "no bias",
        {"np.ones(len(y))": "np.zeros(len(y))"},
        "Your hyperplane always passes through the origin. Which coordinate of z lets b change?",
    )
    mistake(
        function,
        "last weights for NaN",
        {"return np.nan, np.nan": "return v[:-1], v[-1]"},
        "At the limit you return weights that still misclassify a sample. Report the failure as (nan, nan).",
    )
mistake(
    "perceptron",
    "zero score satisfies from the start",
    {"v += Z[:, (v @ Z).argmin()]": "pass", "v @ Z > 0": "v @ Z >= 0"},
    "You return the initial zeros. Every score is 0 there: does a score of 0 count as classified?",
)
mistake(
    "perceptron",
    "sample left on the boundary",
    {"v @ Z > 0": "v @ Z >= 0"},
    "You stop while a sample lies exactly on the hyperplane. A score of 0 calls for an update too.",
)
mistake(
    "perceptron",
    "limit fixed at 100",
    {"range(max_iterations)": "range(100)"},
    "You give up on classes that need many updates. Is max_iterations the only limit of your loop?",
)
mistake(
    "perceptron",
    "dimension fixed at 2",
    {"v[:-1], v[-1]": "v[:2], v[-1]"},
    "Your w suits points of the plane only. It needs one weight for each row of X.",
)

mistake(
    "lift_dimension",
    "rows reordered",
    {"x1 * x2, x2**2": "x2**2, x1 * x2"},
    "Your last two rows are swapped. The mixed term stands between the two squares.",
)
mistake(
    "lift_dimension",
    "mixed term doubled",
    {"x1 * x2": "2 * x1 * x2"},
    "Your mixed term is twice too large. Any constant factor is left for the weights to learn.",
)
mistake(
    "lift_dimension",
    "integer result",
    {"x2**2])": "x2**2], dtype=int)"},
    "Your values lose their fractions. An integer array truncates whatever is stored in it.",
)
mistake(
    "lift_dimension",
    "loop over the points",
    {"x1, x2 = X": "x1, x2 = np.array([X[:, i] for i in range(X.shape[1])]).T"},
    "A row of X holds one coordinate of all points, so each row of the result is one array operation.",
    slow=True,
)

mistake(
    "classif_quadrat_perc",
    "swapped classes",
    {"scores > 0, 0, 1": "scores > 0, 1, 0"},
    "Every label is the opposite one. In this lab a positive score means class 0.",
)
mistake(
    "classif_quadrat_perc",
    "no lifting",
    {'model["w"] @ lift_dimension(tst)': 'model["w"][:2] @ tst'},
    "Your boundary is a straight line. The five weights belong to the lifted points, and tst is not lifted.",
)
mistake(
    "classif_quadrat_perc",
    "no bias",
    {' + model["b"]': ""},
    "Your scores leave out the model's bias.",
)
mistake(
    "classif_quadrat_perc",
    "signs for labels",
    {"np.where(scores > 0, 0, 1)": "np.sign(scores)"},
    "You return the signs of the scores. The classes of this lab are called 0 and 1.",
)

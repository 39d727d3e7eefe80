from grader.judge.authoring import mistake

for function in ("bayes_risk_discrete", "find_strategy_discrete"):
    mistake(
        function,
        "loss transposed",
        {"joint @ W": "joint @ W.T"},
        "You read W the other way round. Its row is the true class, and its column is the decision.",
    )
    mistake(
        function,
        "loss ignored",
        {"joint @ W": "joint @ (1 - np.eye(2))"},
        "Your result is that of the 0-1 loss. W may hold any four numbers.",
    )
    mistake(
        function,
        "diagonal of the loss ignored",
        {"joint @ W": "joint @ (W * (1 - np.eye(2)))"},
        "You count only the wrong decisions. A right one may have a loss, or a reward, too.",
    )
    mistake(
        function,
        "priors ignored",
        {'k["Prior"] * k["Prob"] for': 'k["Prob"] for'},
        "Prob is the probability of x given the class. The risk also depends on how common the class is.",
    )
mistake(
    "bayes_risk_discrete",
    "optimal strategy assumed",
    {"risks[np.arange(len(q)), q]": "risks.min(axis=1)"},
    "You return the least possible risk. The task asks for the risk of the given q, good or bad.",
)
mistake(
    "find_strategy_discrete",
    "ties give 1",
    {"np.argmin(": "1 - np.argmin(", "W), axis=1": "W)[:, ::-1], axis=1"},
    "Where both decisions are equally risky, you choose 1. Ties, empty bins included, go to 0.",
)

mistake(
    "classify_discrete",
    "offset missing",
    {" + 10]": "]"},
    "A negative index counts from the end. Which entry of q belongs to the measurement -10?",
)
mistake(
    "classify_discrete",
    "offset from the data",
    {" + 10]": " - int(measurements.min())]"},
    "You match q[0] with the smallest measurement given. It belongs to -10, even if that does not occur.",
)
mistake(
    "classify_discrete",
    "floats as indices",
    {".astype(int)": ""},
    "The measurements are whole numbers, but may be stored as floats, which numpy refuses as indices.",
)
mistake(
    "classify_discrete",
    "obsolete np.int",
    {"astype(int)": "astype(np.int)"},
    "NumPy no longer has np.int. Python's own integer type does the same job.",
)
mistake(
    "classify_discrete",
    "loop over the measurements",
    {"q[measurements.astype(int) + 10]": "np.array([q[int(x) + 10] for x in measurements])"},
    "An array can be indexed by a whole array of integers at once.",
    slow=True,
)

mistake(
    "classification_error",
    "accuracy",
    {"!=": "=="},
    "This is the fraction of right predictions. The error counts the others.",
)
mistake(
    "classification_error",
    "count for fraction",
    {"np.mean": "np.sum"},
    "You return the number of errors. The task asks for their share of all predictions.",
)
mistake(
    "classification_error",
    "errors cancel",
    {"np.mean(predictions != labels)": "abs(np.mean(predictions - labels))"},
    "A 0 taken for a 1 cancels a 1 taken for a 0 in your sum. Both are errors.",
)

mistake(
    "find_strategy_2normal",
    "Sigma as variance",
    {"    a = 1 /": "    sA, sB = sA**0.5, sB**0.5\n    a = 1 /"},
    "You treat Sigma as the variance. It is the standard deviation.",
)
mistake(
    "find_strategy_2normal",
    "priors ignored",
    {"pA * sB / (pB * sA)": "sB / sA"},
    "Your thresholds are where the densities cross. Each density must be weighted by its prior first.",
)
mistake(
    "find_strategy_2normal",
    "roots not sorted",
    {"sorted(": "list("},
    "Your t1 can exceed t2. What does dividing by a negative a do to the order of the roots?",
)
mistake(
    "find_strategy_2normal",
    "decision always 010",
    {"[1, 0, 1], t1": "[0, 1, 0], t1"},
    "You always give the middle interval to B. Which class wins far out in the tails?",
)
mistake(
    "find_strategy_2normal",
    "equal sigmas not handled",
    {"if a == 0:": "if False:"},
    "With equal sigmas a is 0, and the inequality is not quadratic. It needs a case of its own.",
)
mistake(
    "find_strategy_2normal",
    "small a taken for zero",
    {"if a == 0:": "if abs(a) < 1e-5:"},
    "With sigmas in the thousands, a is tiny even when they differ. Do not round it to 0.",
)
mistake(
    "find_strategy_2normal",
    "zero priors not handled",
    {"min(pA, pB) < 1e-10": "False"},
    "A prior may be 0. Settle the extreme priors before you divide by one or take its logarithm.",
)
mistake(
    "find_strategy_2normal",
    "middle decision 1 at one threshold",
    {"[1, 0, 0] if b > 0 else [0, 0, 1]": "[1, 1, 0] if b > 0 else [0, 1, 1]"},
    "With one threshold the middle interval is empty, and the format asks for the decision 0 there.",
)
mistake(
    "find_strategy_2normal",
    "one threshold with an infinite t2",
    {"-c / b, -c / b": "-c / b, np.inf"},
    "A single threshold is written twice, as t1 and as t2.",
)
mistake(
    "find_strategy_2normal",
    "no threshold written as zeros",
    {"t1=-np.inf, t2=np.inf": "t1=0, t2=0"},
    "Where one class wins everywhere, the format asks for infinite thresholds.",
)
mistake(
    "find_strategy_2normal",
    "ties give 1",
    {"c < 0": "c <= 0"},
    "When the classes are the same in every way, both decisions are equally risky. Ties go to 0.",
)

mistake(
    "bayes_risk_2normal",
    "decision 010 assumed",
    {'q["decision"]': "np.array([0, 1, 0])"},
    "You assume that B gets the middle interval and A the rest. Read the decisions from q.",
)
mistake(
    "bayes_risk_2normal",
    "optimal strategy assumed",
    {"    edges =": "    q = find_strategy_2normal(distribution_A, distribution_B)\n    edges ="},
    "You return the least possible risk. The task asks for the risk of the given q, good or bad.",
)
mistake(
    "bayes_risk_2normal",
    "Sigma as variance",
    {'/ k["Sigma"]': '/ k["Sigma"] ** 0.5'},
    "You treat Sigma as the variance. It is the standard deviation.",
)
mistake(
    "bayes_risk_2normal",
    "priors ignored",
    {'k["Prior"] * ': ""},
    "You add up the errors of both classes as they are. Each counts as much as its class is common.",
)
mistake(
    "bayes_risk_2normal",
    "chance of being right",
    {"!= label": "== label"},
    "This is the probability of a right decision. The risk is that of a wrong one.",
)

mistake(
    "classify_2normal",
    "decision 010 assumed",
    {'q["decision"]': "np.array([0, 1, 0])"},
    "You assume that B gets the middle interval and A the rest. Read the decisions from q.",
)
mistake(
    "classify_2normal",
    "one label without thresholds",
    {"    intervals =": '    if np.isinf(q["t1"]):\n        return q["decision"][0]\n    intervals ='},
    "Without thresholds you return a single label. Each measurement still needs its own.",
)
mistake(
    "classify_2normal",
    "second threshold ignored",
    {'[q["t1"], q["t2"]]': '[q["t1"]]'},
    "Values above t2 get your middle decision. There are three intervals.",
)

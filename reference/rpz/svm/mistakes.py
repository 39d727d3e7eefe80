from grader.judge.authoring import mistake

mistake(
    "get_kernel",
    "RBF without the 2",
    {'(2 * options["sigma"] ** 2)': 'options["sigma"] ** 2'},
    "Your Gaussian is too narrow: its exponent is twice what it should be. Look at the denominator.",
)
mistake(
    "get_kernel",
    "sigma not squared",
    {'options["sigma"] ** 2': 'options["sigma"]'},
    "You treat sigma as a variance. It is a standard deviation, in the same unit as the distance.",
)
mistake(
    "get_kernel",
    "distance not squared",
    {"-squared_distances": "-np.sqrt(squared_distances)"},
    "Your exponent holds the distance. The RBF kernel uses its square.",
)
mistake(
    "get_kernel",
    "polynomial without the constant",
    {"(1 + Xi.T @ Xj)": "(Xi.T @ Xj)"},
    "Your polynomial has only terms of the highest degree. Which constant brings in the lower ones?",
)
mistake(
    "get_kernel",
    "transposed",
    {'    if options["kernel"] == "linear"': '    Xi, Xj = Xj, Xi\n    if options["kernel"] == "linear"'},
    "Your matrix is transposed. Its rows belong to the columns of Xi.",
)
mistake(
    "get_kernel",
    "loop over the pairs",
    {
        "np.sum((Xi[:, :, None] - Xj[:, None, :]) ** 2, axis=0)": (
            "np.array([[np.sum((p - q) ** 2) for q in Xj.T] for p in Xi.T])"
        )
    },
    "Give Xi and Xj each a new axis, in different places, and one subtraction makes all the pairs.",
    slow=True,
)

mistake(
    "svm",
    "labels missing from H",
    {"np.outer(y, y) * K": "K"},
    "You hand the solver the bare kernel matrix. Each entry of H also depends on two labels.",
)
mistake(
    "svm",
    "sign of the linear term",
    {"-np.ones(len(y))": "np.ones(len(y))"},
    "All your multipliers stay at 0. gsmo minimizes: what sign does the linear term have then?",
)
mistake(
    "svm",
    "C ignored",
    {"ub=C": "ub=np.inf"},
    "Your multipliers have no upper bound. C is what limits the influence of a single sample.",
)
mistake(
    "svm",
    "t_max ignored",
    {', t_max=options["t_max"]': ""},
    'The solver runs to the end whatever options["t_max"] says. Pass the limit on.',
)
mistake(
    "svm",
    "zero multipliers kept",
    {"alpha > 1e-10": "alpha >= 0"},
    "Your model keeps every training sample. Only those with a positive multiplier are support vectors.",
)
mistake(
    "svm",
    "small multipliers dropped",
    {"alpha > 1e-10": "alpha > 1e-3"},
    "You lose support vectors when C is small. Compare your threshold with the one in the statement.",
)
mistake(
    "svm",
    "bias omitted",
    {"compute_bias(K, y, alpha, C)": "0.0"},
    "Your bias is always 0. The dual problem does not yield it: see compute_bias.",
)
mistake(
    "svm",
    "bias from H",
    {"compute_bias(K,": "compute_bias(H,"},
    "compute_bias multiplies by the labels itself, so the matrix that you give it must not contain them.",
)
mistake(
    "svm",
    "bias from the support vectors alone",
    {"(K, y, alpha, C)": "(K[support][:, support], y[support], alpha[support], C)"},
    "When no sample lies on the margin, those with a zero multiplier bound the bias too. "
    "compute_bias needs all of them.",
)
mistake(
    "svm",
    "wrong key",
    {'"alpha": alpha': '"alphas": alpha'},
    'The multipliers go under the key "alpha", spelled just so.',
)

mistake(
    "classif_svm",
    "labels missing from f",
    {'(model["alpha"] * model["y"])': 'model["alpha"]'},
    "All your support vectors vote for class 1. Each should pull towards its own label.",
)
mistake(
    "classif_svm",
    "bias omitted",
    {' + model["b"]': ""},
    "Your decision function leaves out the model's bias.",
)
mistake(
    "classif_svm",
    "values for labels",
    {"np.where(_decision_values(X, model) > 0, 1, -1)": "_decision_values(X, model)"},
    "You return f(x) itself. The class is its sign.",
)
mistake(
    "classif_svm",
    "always linear",
    {'get_kernel(model["sv"], X, model["options"])': '(model["sv"].T @ X)'},
    "You classify with the linear kernel, whatever kernel the model's options name.",
)

mistake(
    "svm_crossvalidation",
    "errors pooled",
    {"np.mean(errors)": "np.average(errors, weights=[len(test) for test in itst])"},
    "Larger folds count more in your result. Take each fold's error rate first, then their plain mean.",
)
mistake(
    "svm_crossvalidation",
    "unpaired folds",
    {"zip(itrn, itst, strict=True)": "[(train, test) for train in itrn for test in itst]"},
    "You test each model on every fold, and so on samples that it has seen. itrn[i] goes with itst[i] only.",
)
mistake(
    "svm_crossvalidation",
    "training error",
    {"X[:, test]": "X[:, train]", "y[test]": "y[train]"},
    "You measure the error on the samples that the model was trained on.",
)
mistake(
    "svm_crossvalidation",
    "accuracy for error",
    {"!= y[test]": "== y[test]"},
    "You return the share of right answers. The task asks for the share of wrong ones.",
)
mistake(
    "svm_crossvalidation",
    "C ignored",
    {"y[train], C,": "y[train], 1.0,"},
    "You train with C = 1, whatever C is passed in.",
)

mistake(
    "compute_measurements_2d",
    "unsigned overflow",
    {".astype(float)": ""},
    "Sums of uint8 pixels are unsigned, so a negative difference wraps round. Convert before you subtract.",
)
mistake(
    "compute_measurements_2d",
    "height for width",
    {"h, w, _ =": "w, h, _ ="},
    "Your halves are right only in a square image. Axis 0 is the height, and axis 1 the width.",
)
mistake(
    "compute_measurements_2d",
    "divisor n - 1",
    {"lr.std()": "lr.std(ddof=1)", "ud.std()": "ud.std(ddof=1)"},
    "Your standard deviation divides by n - 1. This task asks for the divisor n.",
)
mistake(
    "compute_measurements_2d",
    "supplied normalization ignored",
    {"if normalization is None": "if True"},
    "You always compute new statistics. Test images must be scaled by those of the training images.",
)
mistake(
    "compute_measurements_2d",
    "wrong keys",
    {'"], normalization': '"], {k[3:] + "_" + k[:2]: v for k, v in normalization.items()}'},
    'The keys name the feature first and the statistic second, as in "lr_mean".',
)

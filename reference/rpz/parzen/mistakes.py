from grader.judge.authoring import mistake

mistake(
    "parzen",
    "h as the variance",
    {"(2 * h**2)": "(2 * h)", "h * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi * h)"},
    "Your kernel has variance h. Here h is its standard deviation.",
)
mistake(
    "parzen",
    "kernel not normalized",
    {" / (h * np.sqrt(2 * np.pi))": ""},
    "Each of your kernels has height 1. For a density, it is the area under it that must be 1.",
)
mistake(
    "parzen",
    "no h in the normalization",
    {"h * np.sqrt(2 * np.pi)": "np.sqrt(2 * np.pi)"},
    "Your estimate integrates to h, not to 1. A wider kernel has to be lower.",
)
mistake(
    "parzen",
    "sum of the kernels",
    {"kernels.mean(": "kernels.sum("},
    "Your estimate integrates to the number of training samples. What share should each of them have?",
)
mistake(
    "parzen",
    "divided by the number of points",
    {"kernels.mean(axis=1)": "kernels.sum(axis=1) / len(x)"},
    "You divide by the length of x. The average runs over the training samples, whose number can differ.",
)
mistake(
    "parzen",
    "averaged over the points",
    {"axis=1": "axis=0"},
    "You return a value for each training sample. There should be one for each point of x.",
)
mistake(
    "parzen",
    "truncated for integer points",
    {"kernels.mean(axis=1)": "kernels.mean(axis=1).astype(x.dtype)"},
    "For integer x, your densities are cut to whole numbers. An array made like x inherits its type.",
)
mistake(
    "parzen",
    "loop over the points",
    {"x[:, None] - x_trn[None, :]": "np.array([point - x_trn for point in x])"},
    "A column minus a row broadcasts to the table of all differences between points and samples.",
    slow=True,
)

mistake(
    "compute_Lh",
    "folds swapped",
    {"x[test], x[train]": "x[train], x[test]"},
    "You build the estimate from the test block and score the training samples. It is the other way round.",
)
mistake(
    "compute_Lh",
    "mean within a fold",
    {"np.log(p).sum()": "np.log(p).mean()"},
    "You average within each fold. Log-likelihoods of samples add up; only the folds are averaged.",
)
mistake(
    "compute_Lh",
    "sum across the folds",
    {"np.mean(": "np.sum("},
    "You return the total of all folds. The task asks for the log-likelihood of an average fold.",
)
mistake(
    "compute_Lh",
    "decimal logarithm",
    {"np.log(": "np.log10("},
    "Your logarithm has base 10. Use the natural one.",
)
mistake(
    "compute_Lh",
    "logarithm of the sum",
    {"np.log(p).sum()": "np.log(p.sum())"},
    "You take the logarithm of the densities' sum. A likelihood is their product: what is its logarithm?",
)
mistake(
    "compute_Lh",
    "trained on all the data",
    {"x[train]": "x"},
    "Your estimate is built from all of x, so it has seen the samples that it is scored on.",
)

mistake(
    "classify_bayes_parzen",
    "priors ignored",
    {"pA * ": "", "pC * ": ""},
    "You compare the densities alone. The Bayes decision also weighs how common each class is.",
)
mistake(
    "classify_bayes_parzen",
    "priors from the sample counts",
    {"pA * ": "len(xA) * ", "pC * ": "len(xC) * "},
    "You weigh the classes by their numbers of samples. The priors are given, and may differ from those.",
)
mistake(
    "classify_bayes_parzen",
    "bandwidth of A for both",
    {"xC, h_bestC)": "xC, h_bestA)"},
    "Both of your estimates use the bandwidth of class A. Each class has its own.",
)
mistake(
    "classify_bayes_parzen",
    "bandwidth of C for both",
    {"xA, h_bestA)": "xA, h_bestC)"},
    "Both of your estimates use the bandwidth of class C. Each class has its own.",
)
mistake(
    "classify_bayes_parzen",
    "labels swapped",
    {"score_C, 0, 1)": "score_C, 1, 0)"},
    "Every label is the opposite of the right one. Where class A wins, the label is 0.",
)
mistake(
    "classify_bayes_parzen",
    "constant against division by zero",
    {"score_A > score_C": "score_A / (score_C + 1e-12) > 1"},
    "Where both densities are tiny, you always choose class C. A small constant would outweigh them there.",
)

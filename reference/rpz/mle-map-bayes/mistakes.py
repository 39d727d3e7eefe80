from grader.judge.authoring import mistake

mistake(
    "ml_estim_normal",
    "divisor N - 1",
    {"/ len(x)": "/ (len(x) - 1)"},
    "This is the unbiased estimate of the variance. The likelihood has its maximum at another divisor.",
)
mistake(
    "ml_estim_normal",
    "standard deviation for variance",
    {"np.sum((x - mu) ** 2) / len(x)": "np.std(x)"},
    "Your second value is the standard deviation. The task asks for the variance.",
)

mistake(
    "ml_estim_categorical",
    "divided by K",
    {"np.sum(counts)": "len(counts)"},
    "You divide by the number of categories. Which divisor makes the probabilities add up to 1?",
)
mistake(
    "ml_estim_categorical",
    "six categories assumed",
    {"counts / np.sum(counts)": "counts[:6] / np.sum(counts[:6])"},
    "You use only the first six categories. There can be any number of them.",
)

mistake(
    "map_estim_normal",
    "denominator of a known mean",
    {"+ 3 +": "+ 2 +"},
    "Your variance's denominator is short by 1. The mean's prior also has the variance in its constant.",
)
mistake(
    "map_estim_normal",
    "alpha not doubled",
    {"2 * alpha": "alpha"},
    "Your denominator has alpha once. What happens to it when you clear the derivative of halves?",
)
mistake(
    "map_estim_normal",
    "scatter around the sample mean",
    {"(x - mu)": "(x - np.mean(x))"},
    "You measure the samples' scatter around their own mean. The MAP variance uses the MAP mean.",
)

mistake(
    "map_estim_categorical",
    "mean for mode",
    {"alpha - 1": "alpha"},
    "This is the mean of the posterior, not its mode. With all alphas at 1, MAP should equal ML.",
)
mistake(
    "map_estim_categorical",
    "six categories assumed",
    {"np.sum(weights)": "(np.sum(counts + alpha) - 6)"},
    "Your probabilities add up to 1 only for six categories. Take their number from the input.",
)
mistake(
    "map_estim_categorical",
    "1 subtracted once",
    {"np.sum(weights)": "(np.sum(counts + alpha) - 1)"},
    "Your probabilities add up to less than 1. The denominator loses 1 for each category, not 1 in all.",
)

mistake(
    "bayes_posterior_params_normal",
    "order of the tuple",
    {"return mu0, nu, alpha, beta": "return alpha, beta, nu, mu0"},
    "The four values are right, but their order is not. Return them in the order of the arguments.",
)
mistake(
    "bayes_posterior_params_normal",
    "integer division",
    {"len(x) / 2": "len(x) // 2"},
    "Your alpha is short by a half when the number of samples is odd. Look at the division.",
)
mistake(
    "bayes_posterior_params_normal",
    "square of the sum",
    {"np.sum(x**2)": "np.sum(x) ** 2"},
    "Your beta uses the square of the samples' sum, where it needs the sum of their squares.",
)

mistake(
    "bayes_posterior_params_categorical",
    "exponents for parameters",
    {"counts + alphas": "counts + alphas - 1"},
    "These are the exponents in the Dirichlet density, not its parameters. No data should leave the prior.",
)
mistake(
    "bayes_posterior_params_categorical",
    "normalized",
    {"counts + alphas": "(counts + alphas) / np.sum(counts + alphas)"},
    "You return probabilities. The parameters of a Dirichlet distribution need not add up to 1.",
)

mistake(
    "bayes_estim_pdf_normal",
    "prior for posterior",
    {"mu0, nu, alpha, beta = bayes_posterior_params_normal(x, mu0, nu, alpha, beta)": "pass"},
    "Your density does not depend on the samples. The arguments describe the prior, and need updating first.",
)
mistake(
    "bayes_estim_pdf_normal",
    "mean taken as certain",
    {" * (nu + 1) / nu": ""},
    "Your density is too narrow: it leaves out the uncertainty of the mean. Where does nu enter the scale?",
)
mistake(
    "bayes_estim_pdf_normal",
    "loop over the test points",
    {"(x_test - mu0)": "np.array([point - mu0 for point in x_test])"},
    "All test points share one posterior. Compute it once, and apply the formula to the whole array.",
    slow=True,
)

mistake(
    "bayes_estim_categorical",
    "mode for mean",
    {"posterior / np.sum(posterior)": "(posterior - 1) / np.sum(posterior - 1)"},
    "This is the MAP estimate. The prediction is the mean of the posterior, not its peak.",
)
mistake(
    "bayes_estim_categorical",
    "prior for posterior",
    {"bayes_posterior_params_categorical(counts, alphas)": "alphas"},
    "Your prediction does not depend on the counts. The alphas describe the prior, and need updating first.",
)

for classifier in ("mle_Bayes_classif", "map_Bayes_classif"):
    mistake(
        classifier,
        "variance as Sigma",
        {'"Sigma": np.sqrt(var)': '"Sigma": var'},
        "Your 'Sigma' holds the variance. The strategy expects a standard deviation there.",
    )
    mistake(
        classifier,
        "order of the tuple",
        {"return q, classify_2normal(x_test, q),": "return classify_2normal(x_test, q), q,"},
        "You return the labels first. The strategy comes first, then the labels.",
    )
    mistake(
        classifier,
        "one label without thresholds",
        {"classify_2normal(x_test, q)": 'classify_2normal(x_test if q["t2"] < np.inf else 0, q)'},
        "When one class wins everywhere, you return a single label. Each test point still needs its own.",
    )

for classifier in ("mle_Bayes_classif", "map_Bayes_classif", "bayes_Bayes_classif"):
    mistake(
        classifier,
        "equal class priors",
        {"_priors(x_train_A, x_train_C)": "(0.5, 0.5)"},
        "You treat both classes as equally common. Estimate their priors from the training samples.",
    )

for classifier in ("map_Bayes_classif", "bayes_Bayes_classif"):
    own = "x_train_C, mu0_C, nu_C, alpha_C, beta_C"
    for name in ("mu0", "nu", "alpha", "beta"):
        mistake(
            classifier,
            f"{name} of A for both",
            {own: own.replace(f"{name}_C", f"{name}_A")},
            f"You estimate class C with {name}_A. Each class has its own four parameters.",
        )

mistake(
    "bayes_Bayes_classif",
    "labels swapped",
    {"density_C, 0, 1)": "density_C, 1, 0)"},
    "Every label is the opposite of the right one. Where class A wins, the label is 0.",
)
for name in ("A", "C"):
    mistake(
        "bayes_Bayes_classif",
        f"1e-8 added to the score of {name}",
        {f"prior_{name} * density_{name}": f"prior_{name} * density_{name} + 1e-8"},
        f"Far from the samples you always choose {name}. Both scores are tiny there, so add nothing to them.",
    )

"""Three ways to learn a distribution: maximum likelihood, maximum a posteriori and Bayesian inference."""

import math

import numpy as np


def ml_estim_normal(x):
    """The maximum likelihood estimate of a normal distribution.

    x: (N,). Returns (mu, var).
    """
    mu = np.mean(x)
    return mu, np.sum((x - mu) ** 2) / len(x)


def ml_estim_categorical(counts):
    """The maximum likelihood estimate of a categorical distribution.

    counts: (K,). Returns the (K,) probabilities.
    """
    return counts / np.sum(counts)


def map_estim_normal(x, mu0, nu, alpha, beta):
    """The MAP estimate of a normal distribution, under a normal-inverse-gamma prior.

    x: (N,). Returns (mu, var).
    """
    mu = (nu * mu0 + np.sum(x)) / (len(x) + nu)
    scatter = 2 * beta + nu * (mu0 - mu) ** 2 + np.sum((x - mu) ** 2)
    return mu, scatter / (len(x) + 3 + 2 * alpha)


def map_estim_categorical(counts, alpha):
    """The MAP estimate of a categorical distribution, under a Dirichlet prior.

    counts: (K,). alpha: (K,). Returns the (K,) probabilities.
    """
    weights = counts + alpha - 1
    return weights / np.sum(weights)


def bayes_posterior_params_normal(x, prior_mu0, prior_nu, prior_alpha, prior_beta):
    """The parameters of the normal-inverse-gamma posterior.

    x: (N,). Returns (mu0, nu, alpha, beta).
    """
    nu = prior_nu + len(x)
    mu0 = (prior_nu * prior_mu0 + np.sum(x)) / nu
    alpha = prior_alpha + len(x) / 2
    beta = prior_beta + (np.sum(x**2) + prior_nu * prior_mu0**2 - nu * mu0**2) / 2
    return mu0, nu, alpha, beta


def bayes_posterior_params_categorical(counts, alphas):
    """The parameters of the Dirichlet posterior.

    counts: (K,). alphas: (K,). Returns (K,).
    """
    return counts + alphas


def bayes_estim_pdf_normal(x_test, x, mu0, nu, alpha, beta):
    """The predictive density at each test point, given the samples x and the parameters of the prior.

    x_test: (m,). x: (N,). Returns (m,).
    """
    mu0, nu, alpha, beta = bayes_posterior_params_normal(x, mu0, nu, alpha, beta)
    width = 2 * beta * (nu + 1) / nu
    peak = np.exp(math.lgamma(alpha + 0.5) - math.lgamma(alpha)) / np.sqrt(np.pi * width)
    return peak * (1 + (x_test - mu0) ** 2 / width) ** -(alpha + 0.5)


def bayes_estim_categorical(counts, alphas):
    """The predictive probability of each category, given the parameters of the prior.

    counts: (K,). alphas: (K,). Returns (K,).
    """
    posterior = bayes_posterior_params_categorical(counts, alphas)
    return posterior / np.sum(posterior)


def mle_Bayes_classif(x_test, x_train_A, x_train_C):
    """Classify with the maximum likelihood estimate of each class.

    x_test: (m,). x_train_A, x_train_C: 1-D. Returns (q, labels, DA, DC): the strategy, the (m,) labels
    (0 for A, 1 for C), and each class's {'Mean', 'Sigma', 'Prior'}.
    """
    fit_A, fit_C = ml_estim_normal(x_train_A), ml_estim_normal(x_train_C)
    return _classify(x_test, fit_A, fit_C, _priors(x_train_A, x_train_C))


def map_Bayes_classif(
    x_test, x_train_A, x_train_C, mu0_A, nu_A, alpha_A, beta_A, mu0_C, nu_C, alpha_C, beta_C
):
    """Classify with the MAP estimate of each class. Returns the same tuple as mle_Bayes_classif."""
    fit_A = map_estim_normal(x_train_A, mu0_A, nu_A, alpha_A, beta_A)
    fit_C = map_estim_normal(x_train_C, mu0_C, nu_C, alpha_C, beta_C)
    return _classify(x_test, fit_A, fit_C, _priors(x_train_A, x_train_C))


def bayes_Bayes_classif(
    x_test, x_train_A, x_train_C, mu0_A, nu_A, alpha_A, beta_A, mu0_C, nu_C, alpha_C, beta_C
):
    """Classify with the predictive density of each class. Returns only the (m,) labels: 0 for A, 1 for C."""
    prior_A, prior_C = _priors(x_train_A, x_train_C)
    density_A = bayes_estim_pdf_normal(x_test, x_train_A, mu0_A, nu_A, alpha_A, beta_A)
    density_C = bayes_estim_pdf_normal(x_test, x_train_C, mu0_C, nu_C, alpha_C, beta_C)
    return np.where(prior_A * density_A > prior_C * density_C, 0, 1)


def _priors(*classes):
    sizes = np.array([len(x) for x in classes])
    return sizes / sizes.sum()


def _classify(x_test, fit_A, fit_C, priors):
    DA, DC = (
        {"Mean": mu, "Sigma": np.sqrt(var), "Prior": prior}
        for (mu, var), prior in zip((fit_A, fit_C), priors, strict=True)
    )
    q = find_strategy_2normal(DA, DC)
    return q, classify_2normal(x_test, q), DA, DC


def find_strategy_2normal(distribution_A, distribution_B):
    """Paste yours from the Bayes lab: the optimal {'t1', 't2', 'decision'} for two normal distributions."""
    a, b, c = _log_joint(distribution_A) - _log_joint(distribution_B)
    if a == 0 and b != 0:
        thresholds, decision = [-c / b] * 2, [b > 0, 0, b < 0]
    elif a != 0 and (discriminant := b**2 - 4 * a * c) >= 0:
        thresholds = np.sort((-b + np.array([-1, 1]) * np.sqrt(discriminant)) / (2 * a))
        decision = [a < 0, a > 0 and discriminant > 0, a < 0]
    else:
        thresholds, decision = [-np.inf, np.inf], [c < 0] * 3
    return {"t1": thresholds[0], "t2": thresholds[1], "decision": np.array(decision, dtype=np.int32)}


def _log_joint(distribution):
    """The coefficients of ln(prior * density) as a quadratic in x, up to a constant shared by all classes."""
    mean, sigma, prior = (distribution[key] for key in ("Mean", "Sigma", "Prior"))
    return np.array([-0.5, mean, -(mean**2) / 2]) / sigma**2 + [0, 0, np.log(prior / sigma)]


def classify_2normal(measurements, q):
    """Paste yours from the Bayes lab: the (n,) decisions of the strategy q for (n,) measurements."""
    return q["decision"][np.searchsorted([q["t1"], q["t2"]], measurements)]


def classification_error(predictions, labels):
    """Paste yours from the Bayes lab: the fraction of the (n,) predictions that are wrong."""
    return np.mean(predictions != labels)


# Supplied helpers


def compute_measurement_lr_cont(imgs):
    """The left half's sum minus the right half's, (n,), for images (H, W, n)."""
    signs = np.where(np.arange(imgs.shape[1]) < imgs.shape[1] // 2, 1.0, -1.0)
    return signs @ imgs.sum(axis=0)


def mle_likelihood_normal(x, mu, var):
    """The likelihood of the numbers mu and var for the samples x (N,); 0 unless var is positive."""
    if var <= 0:
        return 0.0
    return np.prod(np.exp(-((x - mu) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var))


def norm_inv_gamma_pdf(mu, var, mu0, nu, alpha, beta):
    """The normal-inverse-gamma density at the numbers mu and var; 0 unless var is positive."""
    if var <= 0:
        return 0.0
    log_inverse_gamma = alpha * np.log(beta / var) - beta / var - np.log(var) - math.lgamma(alpha)
    return mle_likelihood_normal(mu, mu0, var / nu) * np.exp(log_inverse_gamma)

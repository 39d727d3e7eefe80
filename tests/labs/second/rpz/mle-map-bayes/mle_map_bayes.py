"""Plain sums, MAP as the mode of the posterior, and the predictive density as a ratio of normalizers."""

import math
import statistics

import numpy as np


def ml_estim_normal(x):
    return statistics.fmean(x), statistics.pvariance(x.tolist())


def bayes_posterior_params_normal(x, mu0, nu, alpha, beta):
    for sample in x:
        beta += nu * (sample - mu0) ** 2 / (2 * (nu + 1))
        mu0 += (sample - mu0) / (nu + 1)
        nu += 1
        alpha += 0.5
    return mu0, nu, alpha, beta


def map_estim_normal(x, *prior):
    mu0, _, alpha, beta = bayes_posterior_params_normal(x, *prior)
    return [mu0, beta / (alpha + 1.5)]


def log_normalizer(x, prior):
    _, nu, alpha, beta = bayes_posterior_params_normal(x, *prior)
    return math.lgamma(alpha) - alpha * math.log(beta) - math.log(nu) / 2


def bayes_estim_pdf_normal(x_test, x, *prior):
    before = log_normalizer(x, prior)
    return [math.exp(log_normalizer([*x, t], prior) - before) / math.sqrt(math.tau) for t in x_test]


def ml_estim_categorical(counts):
    return [count / sum(counts) for count in counts]


def bayes_posterior_params_categorical(counts, alphas):
    return [count + alpha for count, alpha in zip(counts, alphas, strict=True)]


def map_estim_categorical(counts, alphas):
    alphas -= 1
    return bayes_estim_categorical(counts, alphas)


def bayes_estim_categorical(counts, alphas):
    return ml_estim_categorical(bayes_posterior_params_categorical(counts, alphas))


def classify(x_test, estimate_A, estimate_C, prior_A):
    (mA, vA), (mC, vC) = estimate_A, estimate_C
    odds = math.log(prior_A / (1 - prior_A)) + math.log(vC / vA) / 2
    lead = [vA - vC, 2 * (mA * vC - mC * vA), mC**2 * vA - mA**2 * vC + 2 * vA * vC * odds]
    t1, t2 = sorted(root.real for root in np.roots(lead) if root.imag == 0) or (-math.inf, math.inf)
    wider = int(vC > vA)
    q = {"t1": t1, "t2": t2, "decision": np.array([wider, wider if math.isinf(t1) else 1 - wider, wider])}
    DA = {"Mean": mA, "Sigma": math.sqrt(vA), "Prior": prior_A}
    DC = {"Mean": mC, "Sigma": math.sqrt(vC), "Prior": 1 - prior_A}
    return q, [np.polyval(lead, x) < 0 for x in x_test], DA, DC


def mle_Bayes_classif(x_test, A, C):
    return classify(x_test, ml_estim_normal(A), ml_estim_normal(C), len(A) / (len(A) + len(C)))


def map_Bayes_classif(x_test, A, C, *priors):
    estimates = map_estim_normal(A, *priors[:4]), map_estim_normal(C, *priors[4:])
    return classify(x_test, *estimates, len(A) / (len(A) + len(C)))


def bayes_Bayes_classif(x_test, A, C, *priors):
    densities = bayes_estim_pdf_normal(x_test, A, *priors[:4]), bayes_estim_pdf_normal(x_test, C, *priors[4:])
    return [0 if len(A) * a > len(C) * c else 1 for a, c in zip(*densities, strict=True)]

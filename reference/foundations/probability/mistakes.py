from grader.judge.authoring import mistake

mistake(
    "marginals",
    "order swapped",
    {"joint.sum(axis=1), joint.sum(axis=0)": "joint.sum(axis=0), joint.sum(axis=1)"},
    "Your two distributions are swapped. The axis that you sum over is the one that disappears.",
)
mistake(
    "marginals",
    "means for sums",
    {"joint.sum(axis=1), joint.sum(axis=0)": "joint.mean(axis=1), joint.mean(axis=0)"},
    "You average the cells. The probabilities of events that exclude each other add up.",
)

mistake(
    "conditionals",
    "conditioned on the column",
    {"axis=1": "axis=0"},
    "Your columns add up to 1, which is P(row | column). Here the row is what is given.",
)
mistake(
    "conditionals",
    "joint for conditional",
    {"joint.sum(axis=1, keepdims=True)": "joint.sum()"},
    "This is still the joint table. Once the row is known, that row alone must add up to 1.",
)
mistake(
    "conditionals",
    "loop over the rows",
    {"joint / joint.sum(axis=1, keepdims=True)": "np.array([row / row.sum() for row in joint])"},
    "Keep the row sums as a column, and broadcasting divides each row by its own.",
    slow=True,
)

mistake(
    "bayes_rule",
    "base rate ignored",
    {"prior * likelihoods": "likelihoods"},
    "Your result ignores the prior. A rare disease can stay unlikely even after a positive test.",
)
mistake(
    "bayes_rule",
    "not normalized",
    {"conditionals(prior * likelihoods)": "prior * likelihoods"},
    "These are joint probabilities. Given one observation, the classes' probabilities must add up to 1.",
)
mistake(
    "bayes_rule",
    "normalized over all observations",
    {"conditionals(prior * likelihoods)": "prior * likelihoods / np.sum(prior * likelihoods)"},
    "Your whole table adds up to 1. Each observation is a problem of its own, with its own denominator.",
)
mistake(
    "bayes_rule",
    "constant in the denominator",
    {"conditionals(prior * likelihoods)": "prior * likelihoods / (likelihoods @ prior + 1e-12)[:, None]"},
    "Your rows do not add up to 1 when the likelihoods are tiny. The denominator needs no guard against 0.",
)

mistake(
    "map_decision",
    "maximum likelihood",
    {"prior * likelihoods": "likelihoods"},
    "You pick the class of highest likelihood. The posterior also depends on how common each class is.",
)
mistake(
    "map_decision",
    "numbered from 1",
    {"axis=1)": "axis=1) + 1"},
    "You number the classes from 1. Return the column's index, which starts at 0.",
)

mistake(
    "least_risk_decision",
    "loss transposed",
    {"@ loss": "@ loss.T"},
    "You read the loss matrix the wrong way round. Its rows are true classes, and its columns are actions.",
)
mistake(
    "least_risk_decision",
    "loss ignored",
    {"np.argmin(posteriors @ loss": "np.argmax(posteriors"},
    "You pick the most probable class. When errors differ in cost, another action can be the safer one.",
)
mistake(
    "least_risk_decision",
    "greatest risk",
    {"np.argmin": "np.argmax"},
    "You pick the action of greatest risk. The matrix holds losses, not rewards.",
)

mistake(
    "bernoulli_moments",
    "standard deviation for variance",
    {"p * (1 - p)": "np.sqrt(p * (1 - p))"},
    "Your second value is the standard deviation. The task asks for the variance.",
)
mistake(
    "bernoulli_moments",
    "second moment for variance",
    {"p * (1 - p)": "p"},
    "Your second value is the mean of X squared. The variance is measured from the mean, not from 0.",
)

mistake(
    "binomial_mass",
    "one order only",
    {"special.comb(n, k) * ": ""},
    "This is the probability of one particular sequence. How many sequences have k successes?",
)
mistake(
    "binomial_mass",
    "failures counted",
    {"p**k * (1 - p) ** (n - k)": "(1 - p) ** k * p ** (n - k)"},
    "This is the probability of k failures. Here p belongs to a success.",
)
mistake(
    "binomial_mass",
    "factorials overflow",
    {"special.comb(n, k)": "(f := np.cumprod([1, *range(1, n + 1)]))[n] / f[k] / f[n - k]"},
    "From 21! on, factorials silently overflow numpy's integers. Python's integers and floats have room.",
)

mistake(
    "mixture_posterior",
    "weights ignored",
    {"np.log(weights) ": ""},
    "You treat all components as equally common. The weights are their priors.",
)
mistake(
    "mixture_posterior",
    "heights ignored",
    {" - np.log(sigmas)": ""},
    "You leave out the factor before the exponential. It cancels only when all components are equally wide.",
)
mistake(
    "mixture_posterior",
    "sigmas as variances",
    {"/ sigmas": "/ np.sqrt(sigmas)", "np.log(sigmas)": "np.log(sigmas) / 2"},
    "You take the sigmas for variances. They are standard deviations.",
)
mistake(
    "mixture_posterior",
    "densities underflow",
    {"special.softmax(log_joint, axis=1)": "conditionals(np.exp(log_joint))"},
    "Far from all means, you divide 0 by 0. Use logarithms: a shift common to a row cancels in the ratio.",
)

mistake(
    "three_doors",
    "the host tells nothing",
    {"earthquake | (doors == chosen)": "True"},
    "You only rule out the open door. The host avoids the prize: given its place, how likely was this door?",
)
mistake(
    "three_doors",
    "the earthquake knows",
    {"earthquake | (doors == chosen)": "doors == chosen"},
    "You treat the earthquake like the host. Its choice of a door does not depend on where the prize is.",
)
mistake(
    "three_doors",
    "equal priors assumed",
    {"bayes_rule(prior,": "bayes_rule(np.ones(3),"},
    "Your answer is that for three equally likely doors. The prior may favour one of them.",
)

from grader.judge.authoring import mistake

mistake(
    "standardize",
    "divisor n - 1",
    {"x.std(axis=0)": "x.std(axis=0, ddof=1)"},
    "Your standard deviation divides by n - 1. This task asks for the divisor n.",
)
mistake(
    "standardize",
    "variance for standard deviation",
    {"x.std(axis=0)": "x.var(axis=0)"},
    "You divide by the variance. Which quantity has the same unit as the data?",
)
mistake(
    "standardize",
    "statistics of the whole matrix",
    {"x.mean(axis=0)": "x.mean()", "x.std(axis=0)": "x.std()"},
    "You use one mean and one deviation for the whole matrix. Each column needs its own.",
)
mistake(
    "standardize",
    "rows for columns",
    {"x.mean(axis=0)": "x.mean(axis=1, keepdims=True)", "x.std(axis=0)": "x.std(axis=1, keepdims=True)"},
    "You standardize each row. Rows are samples, and it is each feature that should have mean 0.",
)
mistake(
    "standardize",
    "loop over the rows",
    {"(x - x.mean(axis=0)) / x.std(axis=0)": "np.array([(row - x.mean(0)) / x.std(0) for row in x])"},
    "Broadcasting lets you subtract a (d,) vector from all rows of an (n, d) matrix at once.",
    slow=True,
)

mistake(
    "pairwise_distances",
    "squared distances",
    {"np.sqrt(np.sum(differences**2, axis=2))": "np.sum(differences**2, axis=2)"},
    "These are squared distances. One step of the Euclidean distance is missing.",
)
mistake(
    "pairwise_distances",
    "transposed",
    {"P[:, None, :] - Q[None, :, :]": "P[None, :, :] - Q[:, None, :]"},
    "The rows of your result belong to Q. Entry (i, j) should pair row i of P with row j of Q.",
)
mistake(
    "pairwise_distances",
    "Manhattan distance",
    {"np.sqrt(np.sum(differences**2, axis=2))": "np.sum(np.sqrt(differences**2), axis=2)"},
    "You add up the coordinates' absolute differences. Which comes first, the sum or the root?",
)
mistake(
    "pairwise_distances",
    "loop over the points",
    {"P[:, None, :] - Q[None, :, :]": "np.array([[p - q for q in Q] for p in P])"},
    "Give P and Q each a new axis, in different places, and one subtraction makes all the pairs.",
    slow=True,
)

mistake(
    "compute_log_p",
    "density for log density",
    {"return -(d": "return np.exp(-(d", "mahalanobis) / 2": "mahalanobis) / 2)"},
    "You return the density itself. The task asks for its logarithm.",
)
mistake(
    "compute_log_p",
    "dimension fixed at 2",
    {"d = X.shape[1]": "d = 2"},
    "Your normalizing constant is that of two dimensions. It depends on the number of columns.",
)
mistake(
    "compute_log_p",
    "covariance not inverted",
    {"np.linalg.inv(sigma)": "sigma"},
    "A wider Gaussian should make a distant point less surprising. Look at the matrix in the exponent.",
)
mistake(
    "compute_log_p",
    "diagonal covariance assumed",
    {"np.linalg.inv(sigma)": "np.diag(1 / np.diag(sigma))"},
    "Your exponent uses only the diagonal of the covariance. The features may be correlated.",
)
mistake(
    "compute_log_p",
    "root of the determinant forgotten",
    {"+ log_det +": "+ 2 * log_det +"},
    "The density is divided by the square root of the determinant, not by the determinant.",
)
mistake(
    "compute_log_p",
    "loop over the samples",
    {
        "np.sum(centred @ np.linalg.inv(sigma) * centred, axis=1)": (
            "np.apply_along_axis(lambda row: row @ np.linalg.inv(sigma) @ row, 1, centred)"
        )
    },
    "One matrix product handles all samples. Then you need a dot product for each row, not for each pair.",
    slow=True,
)

mistake(
    "assign_to_models",
    "numbered from 0",
    {"1, 2)": "0, 1)"},
    "You number the models 0 and 1. Here they are 1 and 2.",
)
mistake(
    "assign_to_models",
    "less likely model",
    {"first > second": "first < second"},
    "You pick the less likely model. A higher log density means more likely, even when both are negative.",
)
mistake(
    "assign_to_models",
    "densities compared",
    {"first > second": "np.exp(first) >= np.exp(second)"},
    "Far from both means, both densities round to 0 and look equal. Their logarithms still differ.",
)
mistake(
    "assign_to_models",
    "one covariance for both",
    {"means[1], sigmas[1]": "means[1], sigmas[0]"},
    "Both of your models use the first covariance. Each has its own.",
)
mistake(
    "assign_to_models",
    "loop over the samples",
    {"np.where(first > second, 1, 2)": "np.array([1 if a > b else 2 for a, b in zip(first, second)])"},
    "A loop over the two models is fine. The samples can be compared all at once, as two arrays.",
    slow=True,
)

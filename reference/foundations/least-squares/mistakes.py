from grader.judge.authoring import mistake

mistake(
    "fit_line",
    "first two points only",
    {"np.linalg.pinv(points) @ np.ones(len(points))": "np.linalg.pinv(points[:2]) @ np.ones(2)"},
    "Your line goes through the first two points and ignores the rest. Every point gives an equation.",
)
mistake(
    "fit_line",
    "ordinary inverse",
    {"pinv": "inv"},
    "Only a square matrix has an inverse. With more than two points you need the pseudo-inverse.",
)
mistake(
    "fit_line",
    "slope and intercept",
    {"np.linalg.pinv(points) @ np.ones(len(points))": "np.polyfit(*points.T, 1)"},
    "You fit y = ax + b. The line here is ax + by = 1, so what stands on the right of each equation?",
)
mistake(
    "fit_line",
    "right side as a column",
    {"np.ones(len(points))": "np.ones((len(points), 1))"},
    "The values are right, but they form a column. A one-dimensional right side gives shape (2,).",
)

mistake(
    "design_matrix",
    "falling powers",
    {"np.arange(degree + 1)": "np.arange(degree, -1, -1)"},
    "Your columns go from the highest power down. Column j should hold the power j.",
)
mistake(
    "design_matrix",
    "highest power missing",
    {"np.arange(degree + 1)": "np.arange(degree)"},
    "The last column is missing. How many coefficients does a polynomial of degree 1 have?",
)
mistake(
    "design_matrix",
    "no constant column",
    {"np.arange(degree + 1)": "np.arange(1, degree + 1)"},
    "Your powers start at 1. Which column does the intercept multiply?",
)
mistake(
    "design_matrix",
    "loop over the samples",
    {"x[:, None] ** np.arange(degree + 1)": "np.array([v ** np.arange(degree + 1) for v in x])"},
    "A column of samples and a row of exponents broadcast to the whole matrix.",
    slow=True,
)

mistake(
    "fit_polynomial",
    "highest coefficient first",
    {"rcond=None)[0]": "rcond=None)[0][::-1]"},
    "Your coefficients are in reverse order, as np.polyfit gives them. The intercept comes first.",
)
mistake(
    "fit_polynomial",
    "x and y swapped",
    {"design_matrix(x, degree), y": "design_matrix(y, degree), x"},
    "You predict x from y. The design matrix is made of the inputs.",
)
mistake(
    "fit_polynomial",
    "projection without the inverse",
    {"np.linalg.lstsq(design_matrix(x, degree), y, rcond=None)[0]": "design_matrix(x, degree).T @ y"},
    "This is only the right side of the normal equations. They still have to be solved.",
)

mistake(
    "mean_squared_error",
    "sum for mean",
    {"np.mean(": "np.sum("},
    "You add up the squared errors. The result should not grow with their number.",
)
mistake(
    "mean_squared_error",
    "root taken",
    {"** 2)": "** 2) ** 0.5"},
    "This is the root of the mean squared error. The task asks for the mean itself.",
)
mistake(
    "mean_squared_error",
    "mean taken before the square",
    {"np.mean((estimates - truth) ** 2)": "np.mean(estimates - truth) ** 2"},
    "You square the mean error, so errors of opposite signs cancel. Which step comes first?",
)

mistake(
    "bias_variance",
    "bias not squared",
    {"bias**2": "bias"},
    "Your first result is the bias itself. It is its square that adds up with the variance to the error.",
)
mistake(
    "bias_variance",
    "divisor m - 1",
    {"estimates.var()": "estimates.var(ddof=1)"},
    "Your variance divides by m - 1. The two parts add up to the error only with the divisor m.",
)
mistake(
    "bias_variance",
    "spread around the truth",
    {"estimates.var()": "np.mean((estimates - truth) ** 2)"},
    "Your second result is the whole error. Variance is the spread around the estimates' own mean.",
)

mistake(
    "shrunken_mean",
    "plain mean",
    {"(len(x) + 1)": "len(x)"},
    "This is the ordinary mean. The shrunken one counts one more sample, which equals 0.",
)
mistake(
    "shrunken_mean",
    "one added to the mean",
    {"(len(x) + 1)": "len(x) + 1"},
    "You add 1 after dividing. Division binds more tightly than addition.",
)
mistake(
    "shrunken_mean",
    "all columns together",
    {"x.sum(axis=0)": "x.sum()"},
    "You add up the whole matrix. Rows are samples, and each column has a mean of its own.",
)

from grader.judge.authoring import mistake

DESCENT = "logistic_loss_gradient_descent"

mistake(
    "logistic_loss",
    "sum for mean",
    {"np.mean(": "np.sum("},
    "Your loss grows with the number of samples. It should be the loss of an average sample.",
)
mistake(
    "logistic_loss",
    "sign of the exponent",
    {"-y * (w @ X)": "y * (w @ X)"},
    "Your loss is largest for samples that are classified well. Look at the sign in the exponent.",
)
mistake(
    "logistic_loss",
    "labels 0 and 1",
    {"np.logaddexp(0, -y * (w @ X))": "np.logaddexp(0, w @ X) - y * (w @ X)"},
    "This is the cross-entropy formula for labels 0 and 1. Here the labels are -1 and +1.",
)
mistake(
    "logistic_loss",
    "second bias row",
    {"(w @ X)": "(w @ np.vstack([np.ones(len(y)), X]))"},
    "The shapes in your product do not fit. X is (d, n), with its row of ones already in place.",
)
mistake(
    "logistic_loss",
    "loop over the samples",
    {"(w @ X)": "np.array([w @ x for x in X.T])"},
    "One product of the weights with the whole matrix gives the scores of all samples.",
    slow=True,
)

mistake(
    "logistic_loss_gradient",
    "sum for mean",
    {"np.mean(": "np.sum("},
    "Your gradient is n times too long. The loss is a mean over the samples, and so is its gradient.",
)
mistake(
    "logistic_loss_gradient",
    "flipped",
    {"-y * X": "y * X"},
    "Your vector points downhill. A gradient points uphill; it is the descent that subtracts it.",
)
mistake(
    "logistic_loss_gradient",
    "sign of the exponent",
    {"np.exp(y *": "np.exp(-y *"},
    "Well classified samples pull hardest, but should hardly matter. Check the exponent's sign.",
)
mistake(
    "logistic_loss_gradient",
    "averaged over the features",
    {"axis=1": "axis=0"},
    "You return a value for each sample. The gradient has one for each weight, and samples are columns.",
)

mistake(
    DESCENT,
    "fixed step",
    {
        "while moved > epsilon:": "while moved > epsilon and len(losses) < 300:",
        "if trial_loss < loss:": "if True:",
        "step *= 2": "pass",
    },
    "Your step stays at 1. It should grow after a trial that lowers the loss, and shrink after any other.",
)
mistake(
    DESCENT,
    "step never grows",
    {"step *= 2": "pass"},
    "Your step only ever shrinks. What should happen to it after an accepted trial?",
)
mistake(
    DESCENT,
    "step capped at 32",
    {"step *= 2": "step = min(2 * step, 32)"},
    "Your step stops growing at 32. It doubles after every accepted trial, however large it is.",
)
mistake(
    DESCENT,
    "rejected trials recorded",
    {"step /= 2": "step /= 2; history.append(trial); losses.append(trial_loss)"},
    "Your history holds trials that raised the loss. Only the start and accepted points belong there.",
)
mistake(
    DESCENT,
    "record repeated on rejection",
    {"step /= 2": "step /= 2; history.append(w); losses.append(loss)"},
    "Your history repeats a point whenever a trial is rejected. A rejection changes only the step.",
)
mistake(
    DESCENT,
    "first record missing",
    {"[w], [loss]": "[], []"},
    "Your history begins after the first move. The starting point and its loss are records too.",
)
mistake(
    DESCENT,
    "last record missing",
    {"(history)": "(history[:-1])", "(losses)": "(losses[:-1])"},
    "Your history lacks the final point. The move that ends the descent is recorded like any other.",
)
mistake(
    DESCENT,
    "history transposed",
    {"np.column_stack(": "np.array("},
    "Your records are the rows of wt. They should be its columns, like the samples in X.",
)
mistake(
    DESCENT,
    "history aliased",
    {"w, loss = trial, trial_loss": "w[:], loss = trial, trial_loss"},
    "All columns of wt equal the final weights. A list keeps the array itself, not a copy of it.",
)
mistake(
    DESCENT,
    "stops on a short rejected trial",
    {"step /= 2": "step /= 2; moved = np.linalg.norm(trial - w)"},
    "You stop at a short trial even if it was rejected. Only an accepted move can end the descent.",
)
mistake(
    DESCENT,
    "stops on any rejected trial",
    {"step /= 2": "moved = 0"},
    "You stop at the first rejected trial. The weights have not moved then, but that is not convergence.",
)
mistake(
    DESCENT,
    "invented previous point",
    {"1.0, np.inf": "1.0, np.linalg.norm(w)"},
    "From a start near zero you stop at once. Before the first move, there is no previous point.",
)
mistake(
    DESCENT,
    "invented previous point after a rejection",
    {"step /= 2": "step /= 2; moved = moved if len(losses) > 1 else np.linalg.norm(w)"},
    "You stop when the first trial from zero is rejected. Only an accepted move has a length to test.",
)
mistake(
    DESCENT,
    "squared length",
    {"np.linalg.norm(trial - w)": "np.sum((trial - w) ** 2)"},
    "You stop too early, because you compare the squared length of the move with epsilon.",
)

mistake(
    "classify_images",
    "labels 0 and 1",
    {"1, -1)": "1, 0)"},
    "You label the negative class 0. In this lab the labels are -1 and +1.",
)
mistake(
    "classify_images",
    "score compared with a half",
    {"> 0,": "> 0.5,"},
    "You compare the score with 0.5, the threshold for the probability. Which score corresponds to it?",
)
mistake(
    "classify_images",
    "labels swapped",
    {"> 0,": "< 0,"},
    "Every label is the opposite of the right one. A positive score speaks for +1.",
)

mistake(
    "get_threshold",
    "sign lost",
    {"-w[0]": "w[0]"},
    "Your threshold has the wrong sign. Put it into the score: you should get 0.",
)
mistake(
    "get_threshold",
    "bias and slope swapped",
    {"-w[0] / w[1]": "-w[1] / w[0]"},
    "You take w[1] for the bias. The ones are in row 0 of X, so the bias comes first.",
)

from grader.judge.authoring import mistake

mistake(
    "minimax_strategy_discrete",
    "curves of length N",
    {"opt_i, eps1, eps2\n": "opt_i, eps1[1:], eps2[1:]\n"},
    "N cells can be split in N + 1 ways. You leave out the split that gives no cell the decision 1.",
)
mistake(
    "minimax_strategy_discrete",
    "curves in the table's order",
    {"opt_i, eps1, eps2\n": "opt_i, np.r_[0, p1.cumsum()], 1 - np.r_[0, p2.cumsum()]\n"},
    "Your curves take the cells in the order of the table. They should follow the sorted ratios.",
)
mistake(
    "minimax_strategy_discrete",
    "opt_i one too small",
    {"shape), opt_i": "shape), opt_i - 1"},
    "Your opt_i is the index of the last cell with the decision 1. It should be the number of such cells.",
)
mistake(
    "minimax_strategy_discrete",
    "one cell too many",
    {"order[:opt_i]": "order[: opt_i + 1]"},
    "Your q gives the decision 1 to one cell more than opt_i says. Split 0 gives it to none.",
)
mistake(
    "minimax_strategy_discrete",
    "ratio inverted",
    {"p1 / p2": "p2 / p1"},
    "Your order is reversed. The cells that speak most for the second class should come first.",
)
mistake(
    "minimax_strategy_discrete",
    "sum of the errors",
    {"np.maximum(eps1, eps2)": "eps1 + eps2"},
    "You minimize the sum of the errors, as for equal priors. Minimax cares only about the larger one.",
)
mistake(
    "minimax_strategy_discrete",
    "closest errors",
    {"np.maximum(eps1, eps2)": "abs(eps1 - eps2)"},
    "You pick the split where the errors are closest. Its neighbour can have a smaller maximum.",
)
mistake(
    "minimax_strategy_discrete",
    "0/0 sorted first",
    {"p1 / p2": "np.nan_to_num(p1 / p2)"},
    "You treat 0/0 as the ratio 0. Such cells belong at the very end, and get the decision 0.",
)
mistake(
    "minimax_strategy_discrete",
    "0/0 given 1",
    {"opt_i]] = 1": "opt_i]] = q[p1 + p2 == 0] = 1"},
    "Cells where both probabilities are 0 get your decision 1. Any comparison with NaN is false.",
)
mistake(
    "minimax_strategy_discrete",
    "a sum for each split",
    {"np.r_[0, np.cumsum(p1[order])]": "np.array([p1[order[:i]].sum() for i in range(p1.size + 1)])"},
    "Each split differs from the one before by one cell, so a running sum gives a whole curve at once.",
    slow=True,
)

mistake(
    "classify_discrete",
    "features swapped",
    {"lr + 10, ul + 10": "ul + 10, lr + 10"},
    "You read q transposed. Its rows belong to left minus right, and its columns to upper minus lower.",
)
mistake(
    "classify_discrete",
    "offset missing",
    {"lr + 10, ul + 10": "lr, ul"},
    "A negative index counts from the end. Which row and column of q belong to the value -10?",
)
mistake(
    "classify_discrete",
    "offset from the data",
    {"lr + 10, ul + 10": "lr - lr.min(), ul - ul.min()"},
    "You count from the smallest features of these images. q starts at -10, even if that does not occur.",
)

mistake(
    "risk_fix_q_cont",
    "strategy optimized again",
    {
        "    error_A =": (
            "    pairs = [_with_priors(distribution_A, distribution_B, p) for p in distribution_A_priors]\n"
            "    return [bayes_risk_2normal(*pair, find_strategy_2normal(*pair)) for pair in pairs]\n"
            "    error_A ="
        )
    },
    "You find the best strategy for each prior. Here q stays as it was given, and only the prior changes.",
)
mistake(
    "risk_fix_q_cont",
    "priors swapped",
    {"priors * error_A": "priors * error_B", "priors) * error_B": "priors) * error_A"},
    "You use the given numbers as priors of B. They are the priors of A.",
)
for function in ("risk_fix_q_cont", "worst_risk_cont", "minimax_strategy_cont"):
    mistake(
        function,
        "missing Prior read",
        {' | {"Prior": prior}': "", ' | {"Prior": 1 - prior}': ""},
        "These distributions come without a 'Prior'. Give them one before code from the Bayes lab reads it.",
    )

mistake(
    "worst_risk_cont",
    "Bayes risk",
    {"np.array([0.0, 1.0])": "np.array([true_A_prior])"},
    "This is the risk if the assumed prior is right. How bad can the same strategy get under another?",
)
mistake(
    "worst_risk_cont",
    "ends left out",
    {"np.array([0.0, 1.0])": "np.arange(0, 1, 0.01)"},
    "Your priors stop short of 1. The risk is linear in the prior, so where can its maximum lie?",
)
mistake(
    "worst_risk_cont",
    "best case",
    {".max()": ".min()"},
    "You return the smaller of the two errors. The worst prior puts all its weight on the larger.",
)

mistake(
    "minimax_strategy_cont",
    "coarse grid of priors",
    {"fminbound(worst_risk, 0, 1)": "min(np.linspace(0, 1, 101), key=worst_risk)"},
    "You try priors in steps of 0.01, and the best one lies between them. Let an optimizer find it.",
)
mistake(
    "minimax_strategy_cont",
    "Bayes risk minimized",
    {
        "return worst_risk_cont(distribution_A, distribution_B, prior)": (
            "pair = _with_priors(distribution_A, distribution_B, prior)\n"
            "        return bayes_risk_2normal(*pair, find_strategy_2normal(*pair))"
        )
    },
    "You minimize the Bayes risk, which vanishes when one class never occurs. Minimize the worst risk.",
)
mistake(
    "minimax_strategy_cont",
    "prior for risk",
    {"q, worst_risk(best)": "q, best"},
    "Your second result is the prior that the optimizer found. The task asks for the worst risk there.",
)

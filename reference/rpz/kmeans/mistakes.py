from grader.judge.authoring import mistake

mistake(
    "k_means",
    "unsquared distances",
    {"distances.min(axis=0)": "np.sqrt(distances.min(axis=0))"},
    "Your third result holds plain distances. K-means minimizes, and returns, their squares.",
)
mistake(
    "k_means",
    "one iteration too many",
    {"iteration < max_iter": "iteration <= max_iter"},
    "The centroids move once more than max_iter allows. Count the passes of your loop for max_iter = 1.",
)
mistake(
    "k_means",
    "one iteration too few",
    {"None, 0": "None, 1"},
    "The centroids move once less than max_iter allows. With max_iter = 1 they should move once.",
)
mistake(
    "k_means",
    "max_iter ignored",
    {"iteration < max_iter": "True"},
    "You always run to convergence. The loop must also end after max_iter iterations.",
)
mistake(
    "k_means",
    "ten iterations for infinity",
    {"iteration < max_iter": "iteration < (10 if max_iter == np.inf else max_iter)"},
    "You stop while points still change clusters. With max_iter = np.inf, only a repeated assignment stops.",
)
mistake(
    "k_means",
    "infinite limit as a range",
    {"while iteration < max_iter": "for _ in range(max_iter)"},
    "max_iter may be np.inf, which range() cannot take. A comparison with it works.",
)
mistake(
    "k_means",
    "init_means ignored",
    {"if init_means is None": "if True"},
    "You start from random points even when init_means is given.",
)
mistake(
    "k_means",
    "stop before the first update",
    {"None, 0": "np.zeros(n), 0"},
    "With k = 1 your centroid never moves. What do you compare the very first assignment with?",
)
mistake(
    "k_means",
    "NaN for an empty cluster",
    {" if members.size else x[:, np.random.randint(n)]": ""},
    "A cluster with no points has no mean, so its centroid becomes NaN. Give it a new position instead.",
)
mistake(
    "k_means",
    "exception on an empty cluster",
    {
        "members.mean(axis=1) if members.size else x[:, np.random.randint(n)]": (
            "1 / members.shape[1] * members.sum(axis=1)"
        )
    },
    "You divide by the size of a cluster, which can be 0. Give an empty cluster a new position instead.",
)
mistake(
    "k_means",
    "reseeding",
    {"    n = x.shape[1]": "    np.random.seed(0)\n    n = x.shape[1]"},
    "You seed the generator yourself, so every run starts alike. Seeding is up to the caller.",
)
mistake(
    "k_means",
    "lost axis for k = 1",
    {"centroids, distances.min": "centroids[:, 0] if k == 1 else centroids, distances.min"},
    "With k = 1 the centroids are still a matrix, of shape (d, 1).",
)
mistake(
    "k_means",
    "loop over the points",
    {
        "labels, _sq_distances(x, centroids).argmin(axis=0)": (
            "labels, np.array([((centroids.T - p) ** 2).sum(1).argmin() for p in x.T])"
        )
    },
    "Broadcasting gives the distances of all points to all centroids as one (k, n) array.",
    slow=True,
)

mistake(
    "k_means_multiple_trials",
    "last trial kept",
    {"min(runs, key=lambda run: run[2].sum())": "runs[-1]"},
    "You return the last run. Do you update the lowest sum so far, and keep the results that go with it?",
)
mistake(
    "k_means_multiple_trials",
    "first trial kept",
    {"min(runs, key=lambda run: run[2].sum())": "runs[0]"},
    "You return the first run, though a later one is better. Each needs a new start and a comparison.",
)
mistake(
    "k_means_multiple_trials",
    "worst trial kept",
    {"min(runs": "max(runs"},
    "You keep the run with the highest sum. Tight clusters have a low one.",
)
mistake(
    "k_means_multiple_trials",
    "ranked by plain distances",
    {"run[2].sum()": "np.sqrt(run[2]).sum()"},
    "You rank the runs by plain distances. The criterion is the sum of the squared ones.",
)
mistake(
    "k_means_multiple_trials",
    "max_iter not passed on",
    {"k, max_iter, show)": "k, np.inf, show)"},
    "Your trials run to convergence whatever max_iter is. It limits each of them.",
)
mistake(
    "k_means_multiple_trials",
    "reseeding",
    {"[k_means(": "[np.random.seed(0) or k_means("},
    "You seed the generator before each trial, so they are all the same. Seeding is up to the caller.",
)

mistake(
    "random_sample",
    "unnormalized weights",
    {"cumulative / cumulative[-1]": "cumulative"},
    "The random number lies between 0 and 1, but your cumulative weights do not end at 1.",
)
mistake(
    "random_sample",
    "heaviest index",
    {"np.searchsorted(cumulative / cumulative[-1], np.random.uniform())": "np.argmax(weights)"},
    "You always take the largest weight. Every index should have a chance proportional to its own.",
)
mistake(
    "random_sample",
    "index one too low",
    {"np.random.uniform())\n": "np.random.uniform()) - 1\n"},
    "You return the last index that stays below the random number. The task asks for the first to reach it.",
)
mistake(
    "random_sample",
    "integers divided in place",
    {"cumulative = np.cumsum(weights)": "weights /= weights.sum()\n    cumulative = np.cumsum(weights)"},
    "The weights may be integers, and an integer array cannot hold the result of a division in place.",
)
mistake(
    "random_sample",
    "reseeding",
    {"    cumulative = ": "    np.random.seed(0)\n    cumulative = "},
    "You seed the generator yourself, so the number is the same in every call. Seeding is up to the caller.",
)

mistake(
    "k_meanspp",
    "distance to the latest centre only",
    {"x[:, chosen]).min": "x[:, chosen[-1:]]).min"},
    "Your weights look at the latest centre only. A point close to any chosen centre should be unlikely.",
)
mistake(
    "k_meanspp",
    "unsquared distances",
    {"random_sample(weights)": "random_sample(np.sqrt(weights))"},
    "You weight the points by plain distances. K-means++ uses their squares.",
)
mistake(
    "k_meanspp",
    "farthest point",
    {"random_sample(weights)": "weights.argmax()"},
    "You always take the farthest point. It should only be the most likely one.",
)
mistake(
    "k_meanspp",
    "first centre drawn otherwise",
    {"random_sample(np.ones(x.shape[1]))": "np.random.randint(x.shape[1])"},
    "Draw the first centre with random_sample too. Other ways use up other random numbers.",
)
mistake(
    "k_meanspp",
    "lost axis for k = 1",
    {"return x[:, chosen]": "return x[:, chosen[0] if k == 1 else chosen]"},
    "With k = 1 the result is still a matrix, of shape (d, 1).",
)

mistake(
    "quantize_colors",
    "uint8 arithmetic",
    {"_sq_distances(pixels, palette)": "_sq_distances(pixels.astype(np.uint8), palette.astype(np.uint8))"},
    "Differences and squares of uint8 values wrap around at 256. Measure the distances in floats.",
)
mistake(
    "quantize_colors",
    "rounded colours",
    {".astype(np.uint8)": ".round().astype(np.uint8)"},
    "You round the colours. This task truncates them: 17.9 becomes 17.",
)
mistake(
    "quantize_colors",
    "colours left as fractions",
    {".astype(np.uint8)": ""},
    "Your colours still have fractional parts. The result is a uint8 image.",
)
mistake(
    "quantize_colors",
    "last pixel sampled",
    {"pixels.shape[1] - 1": "pixels.shape[1]"},
    "Your sample is not the prescribed one. Look at the upper limit of randint in the statement.",
)
mistake(
    "quantize_colors",
    "height and width swapped",
    {"reshape(im.shape)": "reshape(im.shape[1], im.shape[0], 3)"},
    "Your result has the image's height and width swapped.",
)
mistake(
    "quantize_colors",
    "loop over the pixels",
    {
        "_sq_distances(pixels, palette).argmin(axis=0)": (
            "[((palette.T - p) ** 2).sum(1).argmin() for p in pixels.T]"
        )
    },
    "Finding each pixel's colour is the assignment step of k-means, which broadcasting does at once.",
    slow=True,
)

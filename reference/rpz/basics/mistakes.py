from grader.judge.authoring import mistake

mistake(
    "matrix_manip",
    "square A assumed",
    {"(len(A), 1)": "(A.shape[1], 1)"},
    "Your column of ones is as long as a row of A. That fits only a square matrix.",
)
mistake(
    "matrix_manip",
    "slice counted from the start",
    {"A[-2:, -3:]": "A[2:4, 1:4]"},
    "Your slice is right only for a 4 by 4 matrix. Indices can count from the end.",
)
mistake(
    "matrix_manip",
    "3 is raised too",
    {"A > 3": "A >= 3"},
    "You raise the entries that equal 3 as well. Only those above 3 change.",
)
mistake(
    "matrix_manip",
    "flat third column",
    {"A[:, 2:3]": "A[:, 2]"},
    "Indexing with a single integer drops that axis. The third column should keep both of its axes.",
)
mistake(
    "matrix_manip",
    "integers turned float",
    {", dtype=A.dtype": ""},
    "New arrays are of float64 unless you say otherwise, and integers joined to them become floats.",
)
mistake(
    "matrix_manip",
    "A altered",
    {"G = np.hstack([A + (A > 3),": "A[A > 3] += 1\n    G = np.hstack([A,"},
    "Raising the entries changes A itself. Slices and transposes are views of A, so they change with it.",
)
mistake(
    "matrix_manip",
    "weights from 0",
    {"G.shape[1]) + 1": "G.shape[1])"},
    "Your first column has the weight 0. The weights start at 1.",
)
mistake(
    "matrix_manip",
    "weighted sum left an integer",
    {"float(G.sum(axis=0) @ weights)": "G.sum(axis=0) @ weights"},
    "The weighted sum should be a float, even when A holds integers.",
)
mistake(
    "matrix_manip",
    "squared norms",
    {"np.linalg.norm(D, axis=0)": "np.sum(D**2, axis=0)"},
    "You compare squared norms with their mean. The mean of squares is not the square of the mean.",
)

for function in ("compute_letter_mean", "compute_lr_features"):
    mistake(
        function,
        "index from the character code",
        {"alphabet[labels] == letter_char": 'labels == ord(letter_char) - ord("A")'},
        "You assume that the alphabet runs A, B, C and so on. Look the letter up in the one you are given.",
    )
mistake(
    "compute_letter_mean",
    "mean truncated",
    {"np.round(mean)": "mean"},
    "Converting to an integer type cuts the fraction off. The mean should go to the nearest whole number.",
)
mistake(
    "compute_letter_mean",
    "mean left a float",
    {".astype(np.uint8)": ""},
    "Rounding does not change an array's type. The mean image should be of uint8.",
)
mistake(
    "compute_letter_mean",
    "sum wraps around",
    {"mean = _images": "own = _images", ".mean(axis=2)": "\n    mean = own.sum(2, np.uint8) / own.shape[2]"},
    "Your sum is kept in uint8, which starts again from 0 after 255. Add in a wider type.",
)

mistake(
    "compute_lr_features",
    "width 10 assumed",
    {"images.shape[1] // 2": "5"},
    "You split each image after five columns. Images come in other widths too.",
)
mistake(
    "compute_lr_features",
    "height for width",
    {"images.shape[1]": "images.shape[0]"},
    "You split the columns at half of the height. Which axis of (H, W, n) is the width?",
)
mistake(
    "compute_lr_features",
    "upper minus lower",
    {"sum(axis=0, dtype": "sum(axis=1, dtype", "images.shape[1]": "images.shape[0]"},
    "You subtract the lower half from the upper. Left and right are halves of the columns.",
)
mistake(
    "compute_lr_features",
    "unsigned difference",
    {", dtype=np.int64": ""},
    "Sums of uint8 are unsigned, so a negative difference wraps around to a huge number.",
)
mistake(
    "compute_lr_features",
    "right minus left",
    {"return columns": "return -columns", "- columns[half:]": "+ columns[half:]"},
    "Your signs are reversed. The feature is positive when the left half is the brighter.",
)
mistake(
    "compute_lr_features",
    "loop over the images",
    {
        "columns[:half].sum(axis=0) - columns[half:].sum(axis=0)": (
            "np.array([image[:half].sum() - image[half:].sum() for image in columns.T])"
        )
    },
    "A sum can run over chosen axes and leave the others, so one call serves all the images.",
    slow=True,
)

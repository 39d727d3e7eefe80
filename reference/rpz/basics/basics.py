"""NumPy basics. Images are uint8 arrays of shape (H, W, n)."""

import numpy as np


def matrix_manip(A, B):
    """Eight exercises in indexing and broadcasting.

    A: (k, l), with k >= 2 and l >= 3. B: (2, n). Returns a dict of:
        'A_transpose' (l, k), 'A_3rd_col' (k, 1), 'A_slice' (2, 3), 'A_gr_inc' (k, l + 1) and
        'C' (k, k), all of A's dtype;
        'A_weighted_col_sum', a float;
        'D' (2, n) and 'D_select' (2, any), both of B's dtype.
    """
    G = np.hstack([A + (A > 3), np.ones((len(A), 1), dtype=A.dtype)])
    weights = np.arange(G.shape[1]) + 1
    D = B - np.array([[4], [6]], dtype=B.dtype)
    norms = np.linalg.norm(D, axis=0)
    return {
        "A_transpose": A.T,
        "A_3rd_col": A[:, 2:3],
        "A_slice": A[-2:, -3:],
        "A_gr_inc": G,
        "C": G @ G.T,
        "A_weighted_col_sum": float(G.sum(axis=0) @ weights),
        "D": D,
        "D_select": D[:, norms > norms.mean()],
    }


def _images_of(letter_char, alphabet, images, labels):
    return images[:, :, alphabet[labels] == letter_char]


def compute_letter_mean(letter_char, alphabet, images, labels):
    """The mean image of one letter, rounded to whole numbers.

    letter_char: a str. alphabet: an array of characters. images: (H, W, n).
    labels: (n,), indices into alphabet. Returns (H, W) uint8.
    """
    mean = _images_of(letter_char, alphabet, images, labels).mean(axis=2)
    return np.round(mean).astype(np.uint8)


def compute_lr_features(letter_char, alphabet, images, labels):
    """The sum of the left half minus that of the right half, for each of the m images of one letter.

    The arguments are those of compute_letter_mean. Returns (m,), in the order of the data.
    """
    columns = _images_of(letter_char, alphabet, images, labels).sum(axis=0, dtype=np.int64)
    half = images.shape[1] // 2
    return columns[:half].sum(axis=0) - columns[half:].sum(axis=0)


# Supplied helpers


def montage(images, colormap="gray"):
    """Show images (H, W, n) in a grid on the current axes."""
    import matplotlib.pyplot as plt

    height, width, n = images.shape
    side = max(1, int(np.ceil(np.sqrt(n))))
    tiles = np.pad(images, ((0, 0), (0, 0), (0, side**2 - n))).reshape(height, width, side, side)
    plt.imshow(tiles.transpose(2, 0, 3, 1).reshape(side * height, side * width), cmap=colormap)
    plt.axis("off")


def plot_letter_feature_histogram(features_1, features_2, letters):
    """Plot histograms of the features, (m1,) and (m2,), of the two letters in the string `letters`."""
    import matplotlib.pyplot as plt

    bins = np.histogram_bin_edges(np.concatenate([features_1, features_2]), 20)
    _, axes = plt.subplots()
    for features, letter in zip((features_1, features_2), letters, strict=True):
        axes.hist(features, bins, alpha=0.6, label=letter)
    axes.set(xlabel="left minus right", ylabel="images")
    axes.legend()

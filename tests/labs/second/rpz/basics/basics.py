"""Entry by entry, in Python's own numbers. Halves are rounded up."""

import math

import numpy as np


def matrix_manip(A, B):
    rows = A.tolist()
    G = [[value + 1 if value > 3 else value for value in row] + [1] for row in rows]
    for column in B.T:
        column[0] -= 4
        column[1] -= 6
    norms = [math.hypot(*column) for column in B.T]
    mean_norm = sum(norms) / len(norms)
    like_A = {
        "A_transpose": list(zip(*rows, strict=True)),
        "A_3rd_col": [[row[2]] for row in rows],
        "A_slice": [row[-3:] for row in rows[-2:]],
        "A_gr_inc": G,
        "C": [[sum(u * v for u, v in zip(one, other, strict=True)) for other in G] for one in G],
    }
    return {key: np.array(value, dtype=A.dtype) for key, value in like_A.items()} | {
        "A_weighted_col_sum": float(sum(c * value for row in G for c, value in enumerate(row, 1))),
        "D": B,
        "D_select": B[:, [i for i, norm in enumerate(norms) if norm > mean_norm]],
    }


def images_of(letter, alphabet, images, labels):
    return [images[:, :, i].tolist() for i, label in enumerate(labels) if alphabet[label] == letter]


def compute_letter_mean(letter, alphabet, images, labels):
    chosen = images_of(letter, alphabet, images, labels)
    mean = np.zeros(images.shape[:2], np.uint8)
    for r, c in np.ndindex(mean.shape):
        mean[r, c] = math.floor(sum(image[r][c] for image in chosen) / len(chosen) + 0.5)
    return mean


def compute_lr_features(letter, alphabet, images, labels):
    half = images.shape[1] // 2
    chosen = images_of(letter, alphabet, images, labels)
    return np.array([sum(sum(row[:half]) - sum(row[half:]) for row in image) for image in chosen], np.int16)

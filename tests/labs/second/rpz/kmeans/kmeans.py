"""Plain loops: ties go to the last centroid or run, and an empty cluster moves to the farthest point."""

import math

import numpy as np


def nearest(point, centres):
    best, least = None, math.inf
    for j, centre in enumerate(centres):
        distance = sum((a - b) ** 2 for a, b in zip(point, centre, strict=True))
        if distance <= least:
            best, least = j, distance
    return best, least


def k_means(x, k, max_iter, show=False, init_means=None):
    points = x.T.tolist()
    if init_means is None:
        init_means = x[:, np.random.choice(len(points), k, replace=False)]
    centres, labels, done = init_means.T.tolist(), None, 0
    while done < max_iter:
        previous = labels
        labels, distances = zip(*(nearest(point, centres) for point in points), strict=True)
        if labels == previous:
            break
        for j in range(k):
            members = [point for point, label in zip(points, labels, strict=True) if label == j]
            members = members or [points[distances.index(max(distances))]]
            centres[j] = [sum(values) / len(members) for values in zip(*members, strict=True)]
        done += 1
    return list(labels), np.transpose(centres), list(distances)


def k_means_multiple_trials(x, k, n_trials, max_iter, show=False):
    runs = [k_means(x, k, max_iter) for _ in range(n_trials)]
    return min(reversed(runs), key=lambda run: sum(run[2]))


def random_sample(weights):
    remaining = np.random.uniform() * sum(weights)
    for i, weight in enumerate(weights):
        remaining -= weight
        if remaining <= 0:
            return i
    return len(weights) - 1


def k_meanspp(x, k):
    points = x.T.tolist()
    centres = [points[random_sample([1] * len(points))]]
    while len(centres) < k:
        centres.append(points[random_sample([nearest(point, centres)[1] for point in points])])
    return np.transpose(centres)


def quantize_colors(im, k):
    h, w, _ = im.shape
    sample = [im[divmod(i, w)] for i in np.random.randint(0, h * w - 1, 1000)]
    palette = k_means(np.array(sample, dtype=float).T, k, math.inf)[1].T.tolist()
    for place in np.ndindex(h, w):
        im[place] = [int(value) for value in palette[nearest(im[place].tolist(), palette)[0]]]
    return im

import numpy as np

from reference.rpz.basics import basics


def test_matrix_example():
    A = np.array([[16, 2, 3, 13], [5, 11, 10, 8], [9, 7, 6, 12], [4, 14, 15, 1]])
    B = np.array([[3, 4, 9, 4, 3, 6, 6, 2, 3, 4], [9, 2, 10, 1, 4, 3, 7, 1, 3, 5]])
    assert {key: np.asarray(value).tolist() for key, value in basics.matrix_manip(A, B).items()} == {
        "A_transpose": [[16, 5, 9, 4], [2, 11, 7, 14], [3, 10, 6, 15], [13, 8, 12, 1]],
        "A_3rd_col": [[3], [10], [6], [15]],
        "A_slice": [[7, 6, 12], [14, 15, 1]],
        "A_gr_inc": [[17, 2, 3, 14, 1], [6, 12, 11, 9, 1], [10, 8, 7, 13, 1], [5, 15, 16, 1, 1]],
        "C": [[499, 286, 390, 178], [286, 383, 351, 396], [390, 351, 383, 296], [178, 396, 296, 508]],
        "A_weighted_col_sum": 391.0,
        "D": [[-1, 0, 5, 0, -1, 2, 2, -2, -1, 0], [3, -4, 4, -5, -2, -3, 1, -5, -3, -1]],
        "D_select": [[0, 5, 0, -2], [-4, 4, -5, -5]],
    }


def test_letter_example():
    images = np.array([[[10, 99, 20, 32], [200, 99, 0, 9]]], dtype=np.uint8)
    data = ("A", np.array(["X", "A"]), images, np.array([1, 0, 1, 1]))
    assert basics.compute_letter_mean(*data).tolist() == [[21, 70]]
    assert basics.compute_lr_features(*data).tolist() == [-190, 20, 23]

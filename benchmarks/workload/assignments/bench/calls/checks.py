from grader.judge.authoring import matches_reference

SIZES = {"public": (199, 200, 201), "hidden": (197, 198, 199, 200, 201, 202, 203)}


@matches_reference("softmax", **SIZES)
@matches_reference("covariance", **SIZES)
@matches_reference("standardize", **SIZES)
def matrices(rng, size):
    return (rng.normal(3, 2, (size, 10)),)

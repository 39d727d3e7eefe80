"""Lets code that was written for a screen run without one."""


def make_headless() -> None:
    import matplotlib
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    def do_nothing(*args: object, **kwargs: object) -> None:
        pass

    pyplot.switch_backend("agg")
    for owner, names in (
        (matplotlib, ["use"]),
        (pyplot, ["switch_backend", "pause"]),
        (Figure, ["show", "waitforbuttonpress"]),
    ):
        for name in names:
            setattr(owner, name, do_nothing)
    # As if each window were closed, or every call would draw over the plots of all earlier ones.
    pyplot.show = lambda *args, **kwargs: pyplot.close("all")
    Figure.ginput = lambda *args, **kwargs: []  # type: ignore[method-assign]
    matplotlib.rcParams["figure.max_open_warning"] = 0

"""Read back what a picture shows."""

from io import BytesIO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.text import Text


def texts(ax):
    ax.figure.draw_without_rendering()
    return [text.get_text() for text in ax.figure.findobj(Text) if text.get_text()]


def saved(ax, kind):
    stream = BytesIO()
    ax.figure.savefig(stream, format=kind)
    return stream.getvalue()


def ground(ax, points):
    """The colour of the areas under these points, with the marks and lines taken away."""
    for artist in [*ax.collections, *(patch for patch in ax.patches if not patch.get_fill())]:
        artist.set_visible(False)
    return pixels(ax, lambda: ax.transData.transform(points))


def pixels(ax, places):
    """The colours at some places, which can be worked out only once the figure is laid out."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    image = np.asarray(canvas.buffer_rgba())
    x, y = places().astype(int).T
    return image[len(image) - 1 - y, x, :3] / 255


def is_colour(pixels, colours):
    return np.abs(pixels - [to_rgb(colour) for colour in colours]).max(axis=1) < 0.01


def scattered(ax, count=3000):
    """Points all over the window, clear of its frame."""
    window = np.array([ax.get_xlim(), ax.get_ylim()])
    shares = np.random.default_rng(0).uniform(0.02, 0.98, (count, 2))
    return window[:, 0] + shares * np.ptp(window, axis=1)

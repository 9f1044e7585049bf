"""Figures from arrays and frames. `__init__.pyi` lists them, and docs/plots.md shows how to use them.

Every function takes these keywords, and returns the Axes that it drew on, or a list of them if it has panels:

ax : Axes to draw on, or a list with one for each panel. By default there is a new pyplot figure.
figsize : that new figure's width and height in inches.
colors : colours that replace the first of the palette.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Similarity spaces from ratings.

`__init__.pyi` lists the public names. Each is imported on first use, which keeps `import analysis` quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Named measures of one channel's window, each with a quality from 0 (bad) to 1."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

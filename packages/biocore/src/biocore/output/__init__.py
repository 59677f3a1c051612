"""Writing results: files appear whole or not at all, and users' text stays text."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

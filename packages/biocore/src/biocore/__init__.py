"""Recording types, readers and signal code shared by biosqi and ecgen-eval."""

import lazy_loader

__version__ = "2.0.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Readers. Each format's module describes a file; `assembly` makes recordings of them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""From ECGs to beats (`backends`), from beats to features (`groups`), and both at once (`extractor`)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

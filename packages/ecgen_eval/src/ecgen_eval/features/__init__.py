"""From ECGs to tables of features.

`backends` find beats and waves, by default with the learned `delineator`. The `engine` runs one of
them block by block, within what the user `supplied`, and adds `classification` and amplitudes.
`groups` turn that measurement into columns, and the `extractor` into tables.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

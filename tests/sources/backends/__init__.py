"""A module for each database that the contract suite runs on.

Each has a context manager `serve(unavailable)`. What it yields has:

- `load({name: pyarrow.Table})`, which gives a URL that shows just those tables;
- `lacks`, the things that it cannot store: "nanoseconds", "before_1970", "wall_times", "dates",
  "booleans", "decimals", "nan", "awkward_names" (of columns and tables), "empty_tables".
"""

import pkgutil

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]

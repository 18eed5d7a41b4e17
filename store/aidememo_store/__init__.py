"""Every rule of AideMemo Workbench, once. `aidememo_store.store.Store` is the way in.

Package `__init__` files and `values` modules import no database code, so a front end can declare
its tools and commands without paying for SQLModel.
"""

__version__ = "0.1.0"

from .api.evaluating import crosseval as crosseval
from .api.reading import open_store as open_store
from .version import __version__ as __version__

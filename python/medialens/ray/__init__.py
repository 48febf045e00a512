"""medialens on Ray Data: classes for `map_batches`, and `python -m medialens.ray` for a whole job.

rows = medialens.ray.Extract.apply(ray.data.read_binary_files(folder), actors=8, preset="invoice")
"""

try:
    import ray.data  # noqa: F401
except ImportError as cause:
    raise ImportError("medialens.ray needs the extra: pip install 'medialens[ray]'") from cause

from ._rows import SCHEMA
from ._tasks import Describe, Extract, Read, Transcribe

__all__ = ["SCHEMA", "Describe", "Extract", "Read", "Transcribe"]

"""Turns photos, scans, PDFs, Office files, mail, recordings and video into text or valid JSON.

with medialens.Client() as lens:
    print(lens.read("report.pdf").text)
"""

from ._async_client import AsyncClient
from ._client import Client
from ._input import Source
from ._record import Error, Record, Understanding

__all__ = ["AsyncClient", "Client", "Error", "Record", "Source", "Understanding"]

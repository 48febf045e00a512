"""Prints a workbook as openpyxl reads it: for each sheet, a row's cells by their headers."""

import json
import sys
from typing import Any

import openpyxl


def describe(cell: Any) -> dict[str, object]:
    return {
        "value": cell.value.isoformat() if cell.is_date and cell.value else cell.value,
        "type": cell.data_type,
        "is_tinted": cell.fill.fill_type is not None,
        "note": cell.comment and cell.comment.text,
    }


def rows(sheet: Any) -> list[dict[str, object]]:
    header, *body = sheet.iter_rows()
    return [{name.value: describe(cell) for name, cell in zip(header, row)} for row in body]


if __name__ == "__main__":
    workbook = openpyxl.load_workbook(sys.argv[1])
    json.dump({sheet.title: rows(sheet) for sheet in workbook}, sys.stdout)

"""Workbooks, written by the libraries that Python's users write them with."""


def write_workbook(path, sheets):
    """An .xlsx or .ods file, from each sheet's rows."""
    import pandas

    with pandas.ExcelWriter(path) as book:
        for name, rows in sheets.items():
            pandas.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)

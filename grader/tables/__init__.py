"""Tables as spreadsheets hold them: reading CSV and XLSX files, and writing them."""

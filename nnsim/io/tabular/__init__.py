"""From a text table or a spreadsheet to a data set."""

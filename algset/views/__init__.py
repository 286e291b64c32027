"""Results to look at: tables, pictures, a report and a widget. Only the tables work without an extra."""

"""Results for people to read: terminal output, tables, plots and pages."""

"""The files and measures of the PAN task, and submission to TIRA. No torch."""

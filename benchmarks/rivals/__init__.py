"""What one would write in an afternoon from the usual libraries. None uses aiswake's code."""

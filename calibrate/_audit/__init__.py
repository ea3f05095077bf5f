"""`audit`: a new result against an earlier one."""

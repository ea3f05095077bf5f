"""`plan`: how many labels a certificate takes."""

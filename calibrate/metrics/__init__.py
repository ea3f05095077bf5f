"""What is measured of a judge, and the gates that hold it."""

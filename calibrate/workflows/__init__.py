"""One module for each thing that a user asks the lab to do."""

"""A person rules on doubtful pairs."""

"""The judged rung: models say whether a finding and a report are about the same failure."""

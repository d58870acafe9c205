"""Match findings to entries: executed, judged and located."""

"""The stages as Prefect flows, with a task per product."""

"""The metering gateway: the only holder of model keys, and the only way to spend."""

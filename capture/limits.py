"""The limits of a campaign."""

MAX_TRACES = 50_000_000
MAX_SEED = (1 << 64) - 1
MAX_WORKERS = 1024

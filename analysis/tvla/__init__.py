"""The fixed-against-random t-test, its verdict and its report. `assess` is the way in."""

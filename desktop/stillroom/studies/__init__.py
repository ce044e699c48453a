"""Work with no target: forecasts, drivers, segments, unusual rows and networks."""

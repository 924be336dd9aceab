"""Plans jobs, runs them, and checks each before it gets a figure."""

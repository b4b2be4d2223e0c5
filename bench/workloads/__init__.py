"""Each workload has its data, our call, its peers and a check of our result."""

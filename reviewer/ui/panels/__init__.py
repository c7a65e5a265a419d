"""The bases of whatever shows the state: a panel, and a plot."""

"""What readers of several kinds build on."""

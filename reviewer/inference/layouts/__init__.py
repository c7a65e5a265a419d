"""What a network's outputs mean. Each module recognises one family, from metadata and a trial's outputs."""

"""Where each format's trainers look for labels and pictures. Each module has a `LAYOUT`."""

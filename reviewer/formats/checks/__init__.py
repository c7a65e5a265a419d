"""What is refused, what is worth a note, and why valid files may hardly match."""

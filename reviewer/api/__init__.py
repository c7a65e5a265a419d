"""The application: a project, its review, and one function for each command. It uses no Qt."""

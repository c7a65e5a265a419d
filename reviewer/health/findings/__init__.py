"""Why a model is weak, as a short ranked list of sentences."""

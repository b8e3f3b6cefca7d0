"""The steps from an essay as it was typed to the words that the model sees."""

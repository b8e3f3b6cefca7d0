"""The context model: it reads the words and the picture around a code, beside its link."""

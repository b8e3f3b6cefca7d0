"""From a picture to its codes and the words around them."""

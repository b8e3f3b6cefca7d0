"""Draw given words and a code as a picture. Nothing here sees a label."""

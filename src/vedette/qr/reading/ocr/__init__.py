"""Optical character recognition with the PP-OCR models that rapidocr ships."""

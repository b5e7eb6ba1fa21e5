"""The course as data, and what makes a slide of any scene."""

"""Streamlit's part: the script that runs each page, and the stage as a Streamlit component."""

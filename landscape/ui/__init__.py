"""Streamlit widgets and the page shell."""

"""What the app serves besides Streamlit's pages, and how it starts."""

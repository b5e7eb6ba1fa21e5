"""Describes charts as plain data, which the player, Matplotlib and Plotly each can draw."""

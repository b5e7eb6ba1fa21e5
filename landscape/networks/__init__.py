"""Small networks: data, the model, and the one training loop."""

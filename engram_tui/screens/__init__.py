"""The views of the app, and the shell that holds them."""

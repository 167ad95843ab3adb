"""What the engine returns. These shapes are public: the CLI and the API serve them."""

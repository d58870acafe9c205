"""What is stored. These models are the one definition, and schemas/ is generated from them."""

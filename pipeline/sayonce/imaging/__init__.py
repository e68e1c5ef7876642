"""Reading, encoding and resizing pictures, whoever made them."""

"""The recipe for the `reviews` encoder and the shipped labellers."""

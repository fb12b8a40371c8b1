"""Moves the weights: gradient steps on minibatches, their optimisers, and the settings that change them."""

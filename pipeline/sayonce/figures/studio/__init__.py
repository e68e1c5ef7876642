"""The process that holds the GPU, its diffusion and vision models, and the way to reach it."""

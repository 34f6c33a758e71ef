"""Random Linalg functions, whose results must be NumPy's with and without optimization, threads and Vulkan."""

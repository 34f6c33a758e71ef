"""A kernel of the gpu dialect as a module that Vulkan can run, with the CPU's results."""

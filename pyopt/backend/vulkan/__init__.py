"""Runs SPIR-V kernels on a Vulkan device."""

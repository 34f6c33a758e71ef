"""Runs SPIR-V kernels on a Vulkan device.

`offload` connects the host's code to each `kernel`, whose module `loading` has checked and serialized. For each call,
`views` decides where the arguments lie on the device and `schedule` what to dispatch; `jobs` does it on the `device`.
"""

"""Buffers, pipelines and dispatches on a device."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from pyopt.backend.vulkan.device import Device, device_error
from pyopt.support.text import to_bytes


class Pipeline:
    """An entry point, compiled for a device. It takes storage buffers at these bindings of descriptor set 0."""

    def __init__(self, device: Device, binary: bytes, name: str, bindings: Sequence[int]) -> None:
        vk, cleanup = device.vk, ExitStack()
        weakref.finalize(self, cleanup.close).atexit = False
        self.bindings = bindings
        stage, kind = vk.VK_SHADER_STAGE_COMPUTE_BIT, vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
        places = [
            vk.VkDescriptorSetLayoutBinding(binding=number, descriptorType=kind, descriptorCount=1, stageFlags=stage)
            for number in bindings
        ]
        self.set_layout = device.create(cleanup, "DescriptorSetLayout", pBindings=places)
        self.layout = device.create(cleanup, "PipelineLayout", pSetLayouts=[self.set_layout])
        shader = device.create(cleanup, "ShaderModule", codeSize=len(binary), pCode=binary)
        entry = vk.VkPipelineShaderStageCreateInfo(stage=stage, module=shader, pName=to_bytes(name))
        info = vk.VkComputePipelineCreateInfo(stage=entry, layout=self.layout)
        self.handle = vk.vkCreateComputePipelines(device.handle, vk.VK_NULL_HANDLE, 1, [info], None)[0]
        cleanup.callback(device.destroy, vk.vkDestroyPipeline, self.handle)


class Buffer(NamedTuple):
    handle: Any
    size: int
    #: Where the host sees it; 0 for the device's own memory.
    address: int = 0


class Job:
    """The work of one call. All that it makes lasts until `cleanup` ends."""

    def __init__(self, device: Device, cleanup: ExitStack) -> None:
        self._device, self._vk, self._cleanup = device, device.vk, cleanup
        self._pool = device.create(cleanup, "CommandPool", queueFamilyIndex=device.family)
        #: What is at each binding; it does not change after the first dispatch that takes it.
        self.bound: dict[int, Buffer] = {}
        self._recorded: dict[tuple[Pipeline, int, int, int], Any] = {}

    def device_buffer(self, size: int) -> Buffer:
        handle, _ = self._allocate(size, 0, self._vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
        return Buffer(handle, size)

    def host_buffer(self, size: int, *, near_device: bool = False) -> Buffer:
        """Both sides can reach it. It is the quicker for the host, or else for the device."""
        vk = self._vk
        shared = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        preferred = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT if near_device else vk.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
        handle, memory = self._allocate(size, shared, preferred)
        mapped = vk.vkMapMemory(self._device.handle, memory, 0, size, 0)
        return Buffer(handle, size, ctypes.addressof(ctypes.c_char.from_buffer(mapped)))

    def _allocate(self, size: int, required: int, preferred: int) -> tuple[Any, Any]:
        device, vk = self._device, self._vk
        if size > (limit := device.limits.buffer_bytes):
            excess = f"is over the Vulkan device's limit of {limit} (maxStorageBufferRange)"
            raise device_error(f"a buffer of {size} bytes {excess}")
        usage = vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
        buffer = device.create(self._cleanup, "Buffer", size=size, usage=usage | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
        needs = vk.vkGetBufferMemoryRequirements(device.handle, buffer)
        kinds = vk.vkGetPhysicalDeviceMemoryProperties(device.physical)
        flags = [kinds.memoryTypes[index].propertyFlags for index in range(kinds.memoryTypeCount)]
        # Vulkan promises one.
        fitting = [i for i, each in enumerate(flags) if needs.memoryTypeBits >> i & 1 and each & required == required]
        kind = max(fitting, key=lambda index: flags[index] & preferred)
        info = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=kind)
        memory = vk.vkAllocateMemory(device.handle, info, None)
        self._cleanup.callback(device.destroy, vk.vkFreeMemory, memory)
        vk.vkBindBufferMemory(device.handle, buffer, memory, 0)
        return buffer, memory

    def copy(self, destinations: Mapping[Buffer, Buffer]) -> None:
        with self._recording() as commands:
            for source, destination in destinations.items():
                whole = self._vk.VkBufferCopy(size=source.size)
                self._vk.vkCmdCopyBuffer(commands, source.handle, destination.handle, 1, [whole])
        self._run(commands)

    def dispatch(self, pipeline: Pipeline, workgroups: int, rows: int = 1, layers: int = 1) -> None:
        """Each is submitted alone, since a GPU's watchdog times a whole submission."""
        vk, compute = self._vk, self._vk.VK_PIPELINE_BIND_POINT_COMPUTE
        if (key := (pipeline, workgroups, rows, layers)) not in self._recorded:
            descriptors = self._descriptors(pipeline)
            with self._recording() as commands:
                vk.vkCmdBindPipeline(commands, compute, pipeline.handle)
                vk.vkCmdBindDescriptorSets(commands, compute, pipeline.layout, 0, 1, [descriptors], 0, None)
                vk.vkCmdDispatch(commands, workgroups, rows, layers)
            self._recorded[key] = commands
        self._run(self._recorded[key])

    def _descriptors(self, pipeline: Pipeline) -> Any:
        device, vk, kind = self._device, self._vk, self._vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
        size = vk.VkDescriptorPoolSize(type=kind, descriptorCount=max(len(pipeline.bindings), 1))
        pool = device.create(self._cleanup, "DescriptorPool", maxSets=1, pPoolSizes=[size])
        info = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[pipeline.set_layout])
        descriptors = vk.vkAllocateDescriptorSets(device.handle, info)[0]
        for number in pipeline.bindings:
            whole = vk.VkDescriptorBufferInfo(buffer=self.bound[number].handle, range=self.bound[number].size)
            write = vk.VkWriteDescriptorSet(
                dstSet=descriptors, dstBinding=number, descriptorType=kind, descriptorCount=1, pBufferInfo=[whole]
            )
            vk.vkUpdateDescriptorSets(device.handle, 1, [write], 0, None)
        return descriptors

    @contextmanager
    def _recording(self) -> Iterator[Any]:
        """A command buffer, whose writes all later commands and the host will see."""
        vk = self._vk
        info = vk.VkCommandBufferAllocateInfo(commandPool=self._pool, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self._device.handle, info)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        yield commands
        writes = vk.VK_ACCESS_SHADER_WRITE_BIT | vk.VK_ACCESS_TRANSFER_WRITE_BIT
        reads = vk.VK_ACCESS_SHADER_READ_BIT | vk.VK_ACCESS_TRANSFER_READ_BIT | vk.VK_ACCESS_HOST_READ_BIT
        barrier = vk.VkMemoryBarrier(srcAccessMask=writes, dstAccessMask=writes | reads)
        stages = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | vk.VK_PIPELINE_STAGE_TRANSFER_BIT
        vk.vkCmdPipelineBarrier(
            commands, stages, stages | vk.VK_PIPELINE_STAGE_HOST_BIT, 0, 1, [barrier], 0, None, 0, None
        )
        vk.vkEndCommandBuffer(commands)

    def _run(self, commands: Any) -> None:
        vk, queue = self._vk, self._device.queue
        try:
            vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], vk.VK_NULL_HANDLE)
        finally:
            # Even after an interrupt, nothing may be freed while the device uses it.
            vk.vkQueueWaitIdle(queue)

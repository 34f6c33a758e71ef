"""A Vulkan device, and compute kernels on it."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from threading import Lock
from typing import Any

from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import UNKNOWN_LOCATION

_INSTALL_DRIVER = "install a Vulkan loader and driver; on Debian, libvulkan1 and mesa-vulkan-drivers run without a GPU"
# The extension that offers each optional capability, its feature structure, and the member there.
_EXTENSION_FEATURES = {
    "Int64Atomics": (
        "VK_KHR_shader_atomic_int64",
        "VkPhysicalDeviceShaderAtomicInt64Features",
        "shaderBufferInt64Atomics",
    ),
    "AtomicFloat32AddEXT": (
        "VK_EXT_shader_atomic_float",
        "VkPhysicalDeviceShaderAtomicFloatFeaturesEXT",
        "shaderBufferFloat32AtomicAdd",
    ),
    "AtomicFloat64AddEXT": (
        "VK_EXT_shader_atomic_float",
        "VkPhysicalDeviceShaderAtomicFloatFeaturesEXT",
        "shaderBufferFloat64AtomicAdd",
    ),
}
_CORE_FEATURES = {"Int64": "shaderInt64", "Float64": "shaderFloat64", "Int16": "shaderInt16"}


def _error(message: str) -> CompileError:
    return error_at(UNKNOWN_LOCATION, message)


def _import_vulkan() -> Any:
    try:
        return import_module("vulkan")
    except ImportError:
        raise _error("running on Vulkan needs the 'vulkan' package").hint("pip install vulkan") from None
    except OSError:
        raise _error("no Vulkan loader was found").hint(_INSTALL_DRIVER) from None


class Device:
    """The best device that can compute: a GPU if there is one. It lasts as long as the process."""

    def __init__(self) -> None:
        vk = self.vk = _import_vulkan()
        try:
            application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 1, 0))
            instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
            candidates = [
                (each, family) for each in vk.vkEnumeratePhysicalDevices(instance) for family in self._families(each)
            ]
        except vk.VkError:
            candidates = []
        if not candidates:
            raise _error("no Vulkan device was found").hint(_INSTALL_DRIVER)
        preferred = (vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        ranks = {type: rank for rank, type in enumerate(preferred, 1)}
        self.physical, self.family = max(
            candidates, key=lambda candidate: ranks.get(vk.vkGetPhysicalDeviceProperties(candidate[0]).deviceType, 0)
        )
        self.properties = vk.vkGetPhysicalDeviceProperties(self.physical)
        #: The optional capabilities of SPIR-V that it has.
        self.capabilities: set[str] = set()
        self.handle = self._open()
        self.queue = vk.vkGetDeviceQueue(self.handle, self.family, 0)
        self.lock = Lock()

    def _families(self, physical: Any) -> list[int]:
        families = self.vk.vkGetPhysicalDeviceQueueFamilyProperties(physical)
        return [index for index, family in enumerate(families) if family.queueFlags & self.vk.VK_QUEUE_COMPUTE_BIT]

    def _open(self) -> Any:
        vk = self.vk
        offered = {each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(self.physical, None)}
        usable = {capability: row for capability, row in _EXTENSION_FEATURES.items() if row[0] in offered}
        structures: dict[str, Any] = {}
        chain = None
        for name in dict.fromkeys(structure for _, structure, _ in usable.values()):
            chain = structures[name] = getattr(vk, name)(pNext=chain)
        subgroups = vk.VkPhysicalDeviceSubgroupProperties()
        vk.vkGetPhysicalDeviceProperties2(self.physical, vk.VkPhysicalDeviceProperties2(pNext=subgroups))
        features = vk.VkPhysicalDeviceFeatures2(pNext=chain)
        vk.vkGetPhysicalDeviceFeatures2(self.physical, features)
        self.capabilities |= {name for name, member in _CORE_FEATURES.items() if getattr(features.features, member)}
        self.capabilities |= {name for name, (_, kind, member) in usable.items() if getattr(structures[kind], member)}
        if subgroups.supportedOperations & vk.VK_SUBGROUP_FEATURE_ARITHMETIC_BIT:
            self.capabilities.add("GroupNonUniformArithmetic")
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self.family, pQueuePriorities=[1.0])
        extensions = sorted({extension for extension, _, _ in usable.values()})
        info = vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue], ppEnabledExtensionNames=extensions)
        return vk.vkCreateDevice(self.physical, info, None)

    def lacks(self, capability: str) -> bool:
        is_optional = capability in (*_CORE_FEATURES, *_EXTENSION_FEATURES, "GroupNonUniformArithmetic")
        return is_optional and capability not in self.capabilities

    def create(self, cleanup: ExitStack, kind: str, **settings: Any) -> Any:
        """A Vulkan object of this kind, destroyed by `cleanup`."""
        info = getattr(self.vk, f"Vk{kind}CreateInfo")(**settings)
        handle = getattr(self.vk, f"vkCreate{kind}")(self.handle, info, None)
        cleanup.callback(getattr(self.vk, f"vkDestroy{kind}"), self.handle, handle, None)
        return handle

    def upload(self, cleanup: ExitStack, data: memoryview) -> tuple[Any, Any]:
        """A storage buffer with a copy of `data`, and its memory as the host sees it."""
        vk, size = self.vk, max(len(data), 8)
        if size > (limit := self.properties.limits.maxStorageBufferRange):
            raise _error(f"a buffer of {size} bytes is over the Vulkan device's limit of {limit}")
        buffer = self.create(cleanup, "Buffer", size=size, usage=vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
        needs = vk.vkGetBufferMemoryRequirements(self.handle, buffer)
        kinds = vk.vkGetPhysicalDeviceMemoryProperties(self.physical)
        shared = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        kind = next(
            index
            for index in range(kinds.memoryTypeCount)
            if needs.memoryTypeBits >> index & 1 and kinds.memoryTypes[index].propertyFlags & shared == shared
        )
        info = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=kind)
        memory = vk.vkAllocateMemory(self.handle, info, None)
        cleanup.callback(vk.vkFreeMemory, self.handle, memory, None)
        vk.vkBindBufferMemory(self.handle, buffer, memory, 0)
        mapped = memoryview(vk.vkMapMemory(self.handle, memory, 0, size, 0))[: len(data)]
        mapped[:] = data
        return buffer, mapped


class Kernel:
    """An entry point whose arguments are the storage buffers of descriptor set 0."""

    def __init__(self, device: Device, binary: bytes, name: str, buffer_count: int) -> None:
        vk, self.device, self._cleanup = device.vk, device, ExitStack()
        weakref.finalize(self, self._cleanup.close).atexit = False
        stage, self._kind = vk.VK_SHADER_STAGE_COMPUTE_BIT, vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=number, descriptorType=self._kind, descriptorCount=1, stageFlags=stage
            )
            for number in range(buffer_count)
        ]
        self._set_layout = device.create(self._cleanup, "DescriptorSetLayout", pBindings=bindings)
        self._layout = device.create(self._cleanup, "PipelineLayout", pSetLayouts=[self._set_layout])
        shader = device.create(self._cleanup, "ShaderModule", codeSize=len(binary), pCode=binary)
        entry = vk.VkPipelineShaderStageCreateInfo(stage=stage, module=shader, pName=name)
        info = vk.VkComputePipelineCreateInfo(stage=entry, layout=self._layout)
        self._pipeline = vk.vkCreateComputePipelines(device.handle, vk.VK_NULL_HANDLE, 1, [info], None)[0]
        self._cleanup.callback(vk.vkDestroyPipeline, device.handle, self._pipeline, None)

    def run(self, buffers: Sequence[memoryview], written: Sequence[int], workgroups: int) -> None:
        """Copy `buffers` to the device, run, and copy those at the positions `written` back."""
        device, vk = self.device, self.device.vk
        with device.lock, ExitStack() as cleanup:
            try:
                uploaded = [device.upload(cleanup, data) for data in buffers]
                commands = self._record(cleanup, self._bind(cleanup, [buffer for buffer, _ in uploaded]), workgroups)
                vk.vkQueueSubmit(device.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], vk.VK_NULL_HANDLE)
                vk.vkQueueWaitIdle(device.queue)
            except vk.VkError as problem:
                raise _error(f"the Vulkan device failed: {type(problem).__name__}") from None
            for position in written:
                buffers[position][:] = uploaded[position][1]

    def _bind(self, cleanup: ExitStack, buffers: Sequence[Any]) -> Any:
        device, vk = self.device, self.device.vk
        size = vk.VkDescriptorPoolSize(type=self._kind, descriptorCount=max(len(buffers), 1))
        pool = device.create(cleanup, "DescriptorPool", maxSets=1, pPoolSizes=[size])
        info = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[self._set_layout])
        descriptors = vk.vkAllocateDescriptorSets(device.handle, info)[0]
        for number, buffer in enumerate(buffers):
            whole = vk.VkDescriptorBufferInfo(buffer=buffer, offset=0, range=(1 << 64) - 1)
            write = vk.VkWriteDescriptorSet(
                dstSet=descriptors, dstBinding=number, descriptorType=self._kind, descriptorCount=1, pBufferInfo=[whole]
            )
            vk.vkUpdateDescriptorSets(device.handle, 1, [write], 0, None)
        return descriptors

    def _record(self, cleanup: ExitStack, descriptors: Any, workgroups: int) -> Any:
        device, vk = self.device, self.device.vk
        pool = device.create(cleanup, "CommandPool", queueFamilyIndex=device.family)
        info = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        commands, compute = vk.vkAllocateCommandBuffers(device.handle, info)[0], vk.VK_PIPELINE_BIND_POINT_COMPUTE
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        vk.vkCmdBindPipeline(commands, compute, self._pipeline)
        vk.vkCmdBindDescriptorSets(commands, compute, self._layout, 0, 1, [descriptors], 0, None)
        vk.vkCmdDispatch(commands, workgroups, 1, 1)
        to_host = vk.VkMemoryBarrier(
            srcAccessMask=vk.VK_ACCESS_SHADER_WRITE_BIT, dstAccessMask=vk.VK_ACCESS_HOST_READ_BIT
        )
        stages = vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(commands, *stages, 0, 1, [to_host], 0, None, 0, None)
        vk.vkEndCommandBuffer(commands)
        return commands

"""The Vulkan device of this process, and what it can do."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import RLock
from typing import Any, NamedTuple

from pyopt.backend.failures import RunError
from pyopt.dialects.spirv.enums import FLOAT_CONTROLS
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.locations import UNKNOWN_LOCATION

#: Vulkan 1.1 takes SPIR-V up to 1.3.
SPIRV_MINOR = 3

_INSTALL_DRIVER = "install a Vulkan loader and driver; on Debian, libvulkan1 and mesa-vulkan-drivers run without a GPU"
# Drivers that are built on another API, such as MoltenVK, stay hidden from a program that does not ask for these.
_PORTABLE_DRIVERS, _PORTABLE_DEVICE = "VK_KHR_portability_enumeration", "VK_KHR_portability_subset"
_FLOAT_CONTROLS = "VK_KHR_shader_float_controls"
_CORE_FEATURES = {"Int64": "shaderInt64", "Float64": "shaderFloat64", "Int16": "shaderInt16"}
# For each extension, its structure of features, and the member there that offers each capability.
_EXTENSION_FEATURES = {
    "VK_KHR_8bit_storage": ("8BitStorageFeatures", {"StorageBuffer8BitAccess": "storageBuffer8BitAccess"}),
    "VK_KHR_16bit_storage": ("16BitStorageFeatures", {"StorageBuffer16BitAccess": "storageBuffer16BitAccess"}),
    "VK_KHR_shader_subgroup_extended_types": ("ShaderSubgroupExtendedTypesFeatures", {}),
    "VK_KHR_shader_atomic_int64": ("ShaderAtomicInt64Features", {"Int64Atomics": "shaderBufferInt64Atomics"}),
    "VK_KHR_shader_float16_int8": ("ShaderFloat16Int8Features", {"Float16": "shaderFloat16", "Int8": "shaderInt8"}),
    "VK_EXT_shader_atomic_float": (
        "ShaderAtomicFloatFeaturesEXT",
        {f"AtomicFloat{bits}AddEXT": f"shaderBufferFloat{bits}AtomicAdd" for bits in (32, 64)},
    ),
}

# Held during every call into the driver, so that no fork copies one that is half done.
_lock = RLock()


class DeviceError(CompileError, RunError):
    """The device cannot do what is asked, which may show when a kernel is compiled or only when it is called."""


def device_error(message: str) -> DeviceError:
    return DeviceError(Diagnostic("error", UNKNOWN_LOCATION, message))


def _import_vulkan() -> Any:
    try:
        return import_module("vulkan")
    except ImportError:
        raise device_error("running on Vulkan needs the 'vulkan' package").hint("pip install vulkan") from None
    except OSError:
        raise device_error("no Vulkan loader was found").hint(_INSTALL_DRIVER) from None


class Limits(NamedTuple):
    workgroup_size: tuple[int, ...]
    workgroup_invocations: int
    workgroup_bytes: int
    #: Of storage buffers, in one entry point.
    buffers: int
    buffer_bytes: int
    #: Of workgroups, along each axis.
    grid: tuple[int, ...]
    subgroup_size: int


class Device:
    """The best device that can compute: a GPU if there is one. It lasts as long as the process."""

    def __init__(self) -> None:
        vk = self.vk = _import_vulkan()
        self._process = os.getpid()
        with self.in_use():
            self.physical, self.family = self._choose()
            offered = {each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(self.physical, None)}
            #: Those of SPIR-V.
            self.capabilities = {"Shader", "Matrix", "GroupNonUniform"}
            #: The execution modes that it has, each with a width of floats.
            self.float_controls: list[tuple[str, int]] = []
            self.limits = self._read_properties(offered)
            self.handle = self._open(offered)
            self.queue = vk.vkGetDeviceQueue(self.handle, self.family, 0)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with _lock:
            try:
                yield
            except self.vk.VkError as problem:
                raise device_error(f"the Vulkan device failed: {type(problem).__name__}") from None

    def _choose(self) -> tuple[Any, int]:
        """A physical device, and the number of a family of its queues."""
        vk, version = self.vk, self.vk.VK_MAKE_VERSION(1, 1, 0)
        try:
            has_portable = _PORTABLE_DRIVERS in [
                e.extensionName for e in vk.vkEnumerateInstanceExtensionProperties(None)
            ]
            info = vk.VkInstanceCreateInfo(
                flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if has_portable else 0,
                pApplicationInfo=vk.VkApplicationInfo(apiVersion=version),
                ppEnabledExtensionNames=[_PORTABLE_DRIVERS] if has_portable else None,
            )
            devices = vk.vkEnumeratePhysicalDevices(vk.vkCreateInstance(info, None))
        except vk.VkError:
            devices = []
        candidates = [
            (device, index)
            for device in devices
            if vk.vkGetPhysicalDeviceProperties(device).apiVersion >= version
            for index, family in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(device))
            if family.queueFlags & vk.VK_QUEUE_COMPUTE_BIT
        ]
        if not candidates:
            raise device_error("no Vulkan device was found that has version 1.1 and can compute").hint(_INSTALL_DRIVER)
        ranks = {vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: 1, vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: 2}
        return max(candidates, key=lambda each: ranks.get(vk.vkGetPhysicalDeviceProperties(each[0]).deviceType, 0))

    def _read_properties(self, offered: set[str]) -> Limits:
        vk = self.vk
        floats = vk.VkPhysicalDeviceFloatControlsProperties()
        subgroups = vk.VkPhysicalDeviceSubgroupProperties(pNext=floats if _FLOAT_CONTROLS in offered else None)
        allocations = vk.VkPhysicalDeviceMaintenance3Properties(pNext=subgroups)
        properties = vk.VkPhysicalDeviceProperties2(pNext=allocations)
        vk.vkGetPhysicalDeviceProperties2(self.physical, properties)
        for family in ("Arithmetic", "Ballot", "Shuffle"):
            if subgroups.supportedOperations & getattr(vk, f"VK_SUBGROUP_FEATURE_{family.upper()}_BIT"):
                self.capabilities.add(f"GroupNonUniform{family}")
        for mode in FLOAT_CONTROLS:
            self.float_controls += [
                (mode, bits) for bits in (16, 32, 64) if getattr(floats, f"shader{mode}Float{bits}")
            ]
        self.capabilities |= {mode for mode, _ in self.float_controls}
        limits = properties.properties.limits
        return Limits(
            tuple(limits.maxComputeWorkGroupSize),
            limits.maxComputeWorkGroupInvocations,
            limits.maxComputeSharedMemorySize,
            min(
                limits.maxPerStageDescriptorStorageBuffers,
                limits.maxDescriptorSetStorageBuffers,
                limits.maxPerStageResources,
            ),
            min(limits.maxStorageBufferRange, allocations.maxMemoryAllocationSize),
            tuple(limits.maxComputeWorkGroupCount),
            subgroups.subgroupSize,
        )

    def _open(self, offered: set[str]) -> Any:
        """Every feature that it has is switched on, bounds checks among them."""
        vk, chain, tables = self.vk, None, []
        for extension, (structure, members) in _EXTENSION_FEATURES.items():
            if extension in offered:
                chain = getattr(vk, f"VkPhysicalDevice{structure}")(pNext=chain)
                tables.append((chain, members))
        features = vk.VkPhysicalDeviceFeatures2(pNext=chain)
        vk.vkGetPhysicalDeviceFeatures2(self.physical, features)
        for found, members in (features.features, _CORE_FEATURES), *tables:
            self.capabilities |= {capability for capability, member in members.items() if getattr(found, member)}
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self.family, pQueuePriorities=[1.0])
        extensions = [name for name in (*_EXTENSION_FEATURES, _FLOAT_CONTROLS, _PORTABLE_DEVICE) if name in offered]
        info = vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue], ppEnabledExtensionNames=extensions)
        return vk.vkCreateDevice(self.physical, info, None)

    def create(self, cleanup: ExitStack, kind: str, **settings: Any) -> Any:
        """A Vulkan object of this kind, destroyed by `cleanup`."""
        info = getattr(self.vk, f"Vk{kind}CreateInfo")(**settings)
        handle = getattr(self.vk, f"vkCreate{kind}")(self.handle, info, None)
        cleanup.callback(self.destroy, getattr(self.vk, f"vkDestroy{kind}"), handle)
        return handle

    def destroy(self, destructor: Callable[..., None], handle: Any) -> None:
        """A forked process leaves alone what its parent made."""
        if self._process == os.getpid():
            with _lock:
                destructor(self.handle, handle, None)


_opened = cache(Device)


def current_device() -> Device:
    with _lock:
        return _opened()


def _after_fork() -> None:
    """The driver's threads did not come along, so the child opens the device anew."""
    _opened.cache_clear()
    _lock.release()


os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_after_fork)

"""A call's result depends on no limit of the device: it is right, or the call is refused with the reason."""

import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import pyopt
from pyopt.backend.vulkan import jobs
from pyopt.backend.vulkan.device import Device

pytestmark = pytest.mark.usefixtures("device")

VECTOR, ANY_VECTOR = "memref<?xf32>", "memref<?xf32, strided<[?], offset: ?>>"
SUM = f"""func.func @f(%terms: {VECTOR}, %total: memref<f32>) {{
  linalg.reduce {{ arith.addf }} ins(%terms : {VECTOR}) outs(%total : memref<f32>) dimensions = [0]
  return
}}"""
ADD = f"""func.func @f(%a: {ANY_VECTOR}, %b: {ANY_VECTOR}, %sum: {ANY_VECTOR}) {{
  linalg.add ins(%a, %b : {ANY_VECTOR}, {ANY_VECTOR}) outs(%sum : {ANY_VECTOR})
  return
}}"""
PRODUCT = """!matrix = memref<?x?xf32>
func.func @f(%a: !matrix, %b: !matrix, %c: !matrix) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : !matrix)
  linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
  return
}"""


def on(target, text):
    return pyopt.compile(text, opt_level=0, threads=1, target=target).f


def on_device(text):
    return on("vulkan", text)


def total_of(terms, function=None):
    (function or on_device(SUM))(terms, total := np.zeros((), np.float32))
    return total


def limit(monkeypatch, device, **limits):
    monkeypatch.setattr(device, "limits", device.limits._replace(**limits))


# Long loops


@pytest.mark.parametrize(("rows", "depth", "columns"), [(200, 200, 200), (40, 70_000, 30), (1, 1024, 1)])
def test_a_product_has_the_bits_of_the_host(rows, depth, columns):
    random = np.random.default_rng(0)
    a, b = random.random((rows, depth), np.float32), random.random((depth, columns), np.float32)
    host, device = np.ones((2, rows, columns), np.float32)
    on("cpu", PRODUCT)(a, b, host)
    on_device(PRODUCT)(a, b, device)
    np.testing.assert_array_equal(device, host)


def test_ten_million_ones():
    assert total_of(np.ones(10_000_000, np.float32)) == 10_000_000


@pytest.mark.parametrize("workgroups", [65_535, 1])
def test_a_long_sum_has_the_documented_order_on_any_device(monkeypatch, device, workgroups):
    limit(monkeypatch, device, grid=(workgroups,) * 3)
    terms = np.random.default_rng(0).random(1_000_000, np.float32)
    runs = [np.add.accumulate(terms[first : first + 1024])[-1] for first in range(0, len(terms), 1024)]
    assert total_of(terms) == np.add.accumulate(runs, dtype=np.float32)[-1]


def test_a_long_reduction_that_is_not_associative():
    terms = np.random.default_rng(0).random(300_000, np.float32)
    text = SUM.replace("addf", "subf")
    assert total_of(terms, on_device(text)) == total_of(terms, on("cpu", text))


def looping(bound):
    return f"""func.func @f(%n: i32, %out: memref<?xi32>) {{
      linalg.map outs(%out : memref<?xi32>) (%old: i32) {{
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %five = arith.constant 5 : i32
        %many = arith.constant 100000 : i32
        %r = scf.for %i = %zero to {bound} step %one iter_args(%x = %old) -> i32 : i32 {{
          %product = arith.muli %x, %five : i32
          %next = arith.addi %product, %i : i32
          scf.yield %next : i32
        }}
        linalg.yield %r : i32
      }}
      return
    }}"""


@pytest.mark.parametrize(("bound", "trips"), [("%five", 5), ("%n", 1000), ("%n", 100_000), ("%many", 100_000)])
def test_a_loop_in_a_body_is_never_cut_short_silently(bound, trips):
    host, device = np.arange(9, dtype=np.int32), np.arange(9, dtype=np.int32)
    on("cpu", looping(bound))(trips, host)
    try:
        on_device(looping(bound))(trips, device)
    except pyopt.RunError as error:
        assert trips > 65_535 and "too long for the Vulkan device" in str(error)
    else:
        np.testing.assert_array_equal(device, host)


def test_buffers_stay_on_the_device_between_ops(monkeypatch):
    calls = []
    for name in "copy", "dispatch":
        method = getattr(jobs.Job, name)
        monkeypatch.setattr(jobs.Job, name, lambda *given, n=name, m=method: (calls.append(n), m(*given)))
    on_device(PRODUCT)(*np.ones((3, 50, 50), np.float32))
    assert calls == ["copy", "dispatch", "dispatch", "copy"]


# Arguments

OVERLAPS = {
    "in place": lambda x: (x, x, x),
    "shifted forwards": lambda x: (x[:-1], x[:-1], x[1:]),
    "shifted backwards": lambda x: (x[1:], x[1:], x[:-1]),
    "reversed": lambda x: (x, x, x[::-1]),
    "interleaved": lambda x: (x[::2], x[1::2], x[1::2]),
    "onto one element": lambda x: (x, *[np.lib.stride_tricks.as_strided(x[5:], x.shape, [0])] * 2),
    "apart": lambda x: (x[:100:3], x[199:99:-3], x[300:400:3]),
    "empty": lambda x: (x[:0], x[:0], x[:0]),
}


@pytest.mark.parametrize("views", OVERLAPS.values(), ids=OVERLAPS)
def test_views_of_one_array(views):
    host = np.random.default_rng(0).random(100_000, np.float32)
    device = host.copy()
    on("cpu", ADD)(*views(host))
    on_device(ADD)(*views(device))
    np.testing.assert_array_equal(device, host)


def test_a_later_op_reads_under_another_name_what_an_earlier_one_wrote():
    kernel = on_device("""func.func @f(%bits: memref<2xi32>, %same: memref<1xi64>, %out: memref<1xi64>) {
      %three = arith.constant 3 : i32
      linalg.fill ins(%three : i32) outs(%bits : memref<2xi32>)
      linalg.copy ins(%same : memref<1xi64>) outs(%out : memref<1xi64>)
      return
    }""")
    memory = np.zeros(1, np.int64)
    kernel(memory.view(np.int32), memory, out := np.zeros(1, np.int64))
    assert out[0] == memory[0] == 3 << 32 | 3


@pytest.mark.parametrize(("type", "value"), [("i32", -5), ("i64", -(1 << 40)), ("f32", -0.0), ("f64", 1e-310)])
def test_scalars(type, value):
    fill = on_device(f"""func.func @f(%unused: index, %x: {type}, %out: memref<3x{type}>) {{
      linalg.fill ins(%x : {type}) outs(%out : memref<3x{type}>)
      return
    }}""")
    out = np.ones(3, f"{type[0]}{int(type[1:]) // 8}")
    fill(-1, value, out)
    assert out.tobytes() == np.full_like(out, value).tobytes()
    with pytest.raises(pyopt.RunError, match="argument 0 is 4294967296, but an index passed to a kernel has 32 bits"):
        fill(1 << 32, value, out)


def test_sizes_must_agree():
    a, b, c = np.ones((3, 4), np.float32), np.ones((5, 2), np.float32), np.ones((3, 2), np.float32)
    with pytest.raises(ValueError, match=r":2:1: error: dimension 0 of argument 1 has size 5, but .* 4 iterations"):
        on_device(PRODUCT)(a, b, c)
    assert c.all()
    convolve = on_device(ADD.replace("linalg.add", "linalg.conv_1d"))
    with pytest.raises(ValueError, match="dimension 0 of argument 0 has size 4, but its op takes element 4"):
        convolve(a[0], c[0], a[1])


# Limits


def test_only_the_elements_of_a_view_take_room(monkeypatch, device):
    limit(monkeypatch, device, buffer_bytes=4000)
    add, matrix = on_device(ADD), np.ones((1001, 100), np.float32)
    add(matrix[:1000, 0], matrix[:1000, 0], out := np.zeros(1000, np.float32))
    assert (out == 2).all()
    with pytest.raises(pyopt.RunError, match="a buffer of 4004 bytes is over the Vulkan device's limit of 4000"):
        add(matrix[:, 0], matrix[:, 0], np.zeros(1001, np.float32))


def test_more_outputs_than_one_dispatch_has_invocations(monkeypatch, device):
    limit(monkeypatch, device, grid=(3, 3, 3))
    x = np.arange(5000, dtype=np.float32)
    on_device(ADD)(x, x, out := np.zeros_like(x))
    np.testing.assert_array_equal(out, 2 * x)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"buffers": 3}, "needs 4 buffers for one op, but the Vulkan device's limit is 3"),
        ({"workgroup_invocations": 64}, "needs 128 invocations in a workgroup, but the Vulkan device's limit is 64"),
        ({"workgroup_size": (100, 100, 100)}, "needs 128 invocations along a side of a workgroup"),
    ],
)
def test_limits_that_show_when_compiling(monkeypatch, device, limits, words):
    limit(monkeypatch, device, **limits)
    with pytest.raises(pyopt.CompileError, match=words):
        on_device(ADD)


def test_each_op_binds_only_its_own_buffers():
    count = 50
    copies = [f"linalg.copy ins(%a{n} : {VECTOR}) outs(%a{n + 1} : {VECTOR})\n" for n in range(count - 1)]
    arguments = ", ".join(f"%a{n}: {VECTOR}" for n in range(count))
    rows = np.eye(count, 2, dtype=np.float32)
    on_device(f"func.func @f({arguments}) {{ {''.join(copies)} return }}")(*rows)
    assert (rows == [1, 0]).all()


def test_a_device_needs_only_the_capabilities_that_are_used(monkeypatch, device):
    monkeypatch.setattr(device, "capabilities", {"Shader", "Matrix"})
    monkeypatch.setattr(device, "float_controls", [])
    numbering = on_device("""func.func @f(%out: memref<?xi32>) {
      linalg.map outs(%out : memref<?xi32>) (%old: i32) {
        %i = linalg.index 0 : index
        %r = arith.index_cast %i : index to i32
        linalg.yield %r : i32
      }
      return
    }""")
    numbering(out := np.zeros(3, np.int32))
    assert list(out) == [0, 1, 2]
    with pytest.raises(pyopt.CompileError, match="lacks the capability Float64"):
        on_device(SUM.replace("f32", "f64"))


def test_a_function_that_does_nothing():
    nothing = "func.func @f(%a: memref<2xi32>) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} { return }"
    on_device(nothing)(array := np.int32([1, 2]))
    assert list(array) == [1, 2]


# The process


class PortableDriver:
    """The real one, as it would look under MoltenVK."""

    def __init__(self, vk):
        self.vk, self.asked = vk, {}

    def __getattr__(self, name):
        return getattr(self.vk, name)

    def vkEnumerateInstanceExtensionProperties(self, layer):
        return [SimpleNamespace(extensionName="VK_KHR_portability_enumeration")]

    def vkEnumerateDeviceExtensionProperties(self, device, layer):
        return [SimpleNamespace(extensionName="VK_KHR_portability_subset")]

    def VkInstanceCreateInfo(self, flags, ppEnabledExtensionNames, **others):
        self.asked["instance"] = flags, ppEnabledExtensionNames
        return self.vk.VkInstanceCreateInfo(**others)

    def VkDeviceCreateInfo(self, ppEnabledExtensionNames, **others):
        self.asked["device"] = ppEnabledExtensionNames
        return self.vk.VkDeviceCreateInfo(**others)


def test_portability_drivers_are_asked_for(monkeypatch, device):
    monkeypatch.setitem(sys.modules, "vulkan", driver := PortableDriver(device.vk))
    Device()
    assert driver.asked == {
        "instance": (1, ["VK_KHR_portability_enumeration"]),
        "device": ["VK_KHR_portability_subset"],
    }


@pytest.mark.filterwarnings("ignore:.*fork")
def test_both_sides_of_a_fork_go_on():
    ones, kept, dropped = np.ones(5000, np.float32), on_device(SUM), on_device(SUM)
    assert total_of(ones, kept) == total_of(ones, dropped) == 5000
    if not (child := os.fork()):
        status = 1
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(120)
            del dropped
            gc.collect()
            status = 0 if total_of(ones, kept) == total_of(ones) == 5000 else 1
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert total_of(ones, dropped) == 5000


def test_threads_share_the_device():
    add, matrix = on_device(ADD), np.ones((1000, 8), np.float32)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda column: [add(column, column, column) for _ in range(10)], matrix.T))
    assert (matrix == 1024).all()


def test_an_interrupt_ends_the_call(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    function, ones = on_device(SUM), np.ones(3, np.float32)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(jobs.Job, "dispatch", interrupt)
        total_of(ones, function)
    assert total_of(ones, function) == 3


def test_the_validation_layer_finds_nothing(device):
    layer = "VK_LAYER_KHRONOS_validation"
    if layer not in [each.layerName for each in device.vk.vkEnumerateInstanceLayerProperties()]:
        pytest.skip("needs Vulkan's validation layer")
    environment = {
        "VK_INSTANCE_LAYERS": layer,
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
    }
    chosen = "views_of_one or documented_order or scalars or stay_on or does_nothing or own_buffers or launches"
    files = __file__, __file__.replace("vulkan_dispatch", "launches")
    command = [sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", *files, "-k", chosen]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "Validation" not in result.stdout + result.stderr

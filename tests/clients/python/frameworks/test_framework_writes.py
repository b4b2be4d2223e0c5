"""Writes keep the rules that DLPack drops: autograd's versions, lazy signs and immutability."""

import operator

import numpy as np
import pytest
from adapters import WRITES, Torch, load
from strategies import assert_same

import spanwide as sw

HOST_WRITES = {
    "ufunc": lambda ours: np.add(ours, 1, out=ours),
    "ufunc.at": lambda ours: np.add.at(ours, [0], 1),
    "ufunc.reduce": lambda ours: np.sum(np.ones((3, 2)), 0, out=ours),
}


def test_lazy_negation_and_conjugation_are_honoured(pytorch):
    conjugate = pytorch.put(np.array([1 + 2j, 3 + 4j])).conj()
    negated = conjugate.imag
    assert conjugate.is_conj() and negated.is_neg()
    assert (sw.sum(negated).item(), sw.max(negated).item()) == (-6, -2)
    assert sw.take(conjugate, [1]).tolist() == [3 - 4j]
    assert sw.asarray(list(negated)).tolist() == [-2, -4]
    for lazy in (conjugate, negated):
        with pytest.raises(ValueError, match="lazily"):
            sw.copyto(lazy, 1)
        with pytest.raises(ValueError, match="copy is False"):
            sw.asarray(lazy, copy=False)
    assert conjugate.tolist() == [1 - 2j, 3 - 4j]


@pytest.mark.parametrize("write", WRITES)
def test_autograd_notices_every_write(pytorch, write):
    a, w = pytorch.put(np.ones(2)), pytorch.put(np.ones(2)).requires_grad_()
    loss = (w * a).sum()
    WRITES[write](a)
    assert a[0].item() != 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("write", HOST_WRITES)
@pytest.mark.parametrize("name", ["torch-cpu", "jax-cpu"])
def test_numpys_ufuncs_keep_the_frameworks_rules(name, write):
    framework = load(name)
    a, ours = framework.put(np.ones(2)), sw.full(2, 1.0)
    held = framework.from_dlpack(ours)
    with pytest.raises(ValueError, match="holds its memory"):
        HOST_WRITES[write](ours)
    assert held.tolist() == [1, 1]
    if isinstance(framework, Torch):
        HOST_WRITES[write](sw.asarray(a))
        assert a[0] != 1 and a._version > 0
    else:
        with pytest.raises(ValueError, match="immutable"):
            HOST_WRITES[write](sw.asarray(a))
        assert a.tolist() == [1, 1]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("name", ["torch", "jax", "torch-cpu", "jax-cpu"])
def test_a_result_is_not_written_while_a_framework_holds_it(name, write):
    framework = load(name)
    ours = sw.full(2, 1.0, device=framework.ours)
    theirs = framework.from_dlpack(ours)
    with pytest.raises(ValueError, match="holds its memory"):
        WRITES[write](ours)
    assert theirs.tolist() == [1, 1]
    del theirs
    WRITES[write](ours)
    assert ours[0] != 1


def test_a_graph_holds_a_result_until_its_backward_pass(pytorch):
    w = pytorch.put(np.ones(2)).requires_grad_()
    for ours in sw.full(2, 3.0, device=pytorch.ours), sw.asarray(pytorch.put(np.full(2, 3.0))):
        loss = (w * ours).sum()
        with pytest.raises(ValueError, match="holds its memory"):
            sw.copyto(ours, 5.0)
        assert pytorch.torch.autograd.grad(loss, w)[0].tolist() == [3, 3]
        sw.copyto(ours, 5.0)
        tensor = pytorch.from_dlpack(ours)
        sw.copyto(tensor, 6.0)
        sw.scatter(sw.asarray(tensor), [0], 7.0)
        assert ours.tolist() == [7, 6]


def test_arithmetic_does_not_hold_a_result(anywhere):
    x, ours = anywhere.put(np.ones(2)), sw.full(2, 1.0, device=anywhere.ours)
    before = x + ours
    ours += x
    assert (before.tolist(), ours.tolist()) == ([2, 2], [2, 2])


@pytest.mark.parametrize("name", "add sub mul truediv floordiv mod pow".split())
@pytest.mark.parametrize("value", [2.0, [2.0, 4.0]], ids=["scalar", "axes"])
def test_in_place_operators_write_the_tensor(pytorch, name, value):
    update, tensor = getattr(operator, f"i{name}"), pytorch.put(np.array([3.0, 5]))
    assert update(tensor, sw.asarray(value, device=pytorch.ours)) is tensor
    assert tensor.tolist() == update(np.array([3.0, 5]), value).tolist()


@pytest.mark.parametrize("dtype", ["int64", "uint8", "int16", "uint64", "bool"])
def test_results_index_a_tensor_as_they_index_numpys_array(pytorch, dtype):
    array = np.arange(8).reshape(2, 2, 2)
    tensor, index = pytorch.put(array), np.array([[0, 1], [1, 0]], dtype)
    ours, top = sw.asarray(index, device=pytorch.ours), sw.argmax(pytorch.put(np.array([1, 5])))
    for key, plain in [(ours, index), (top, 1), ((0, top), (0, 1)), ((top, ours), (1, index))]:
        assert_same(pytorch.get(tensor[key]), array[plain])
    tensor[ours], array[index] = top, 1
    assert tensor[:top].tolist() == array[:1].tolist()


def test_pytorchs_functions_read_results_and_do_not_write_them(pytorch):
    torch, tensor = pytorch.torch, pytorch.put(np.array([1.0, 5]))
    ours = sw.asarray([2.0, -1], device=pytorch.ours)
    assert tensor.clamp(max=sw.max(ours)).tolist() == [1, 2]
    assert torch.cat([tensor, ours]).tolist() == [1, 5, 2, -1]
    for write in [
        lambda: torch.add(tensor, 1, out=ours),
        lambda: torch.relu_(ours),
        lambda: torch.nn.init.uniform_(ours),
        lambda: torch.nn.functional.relu(ours, inplace=True),
    ]:
        with pytest.raises(TypeError, match="from_dlpack"):
            write()
    assert ours.tolist() == [2, -1]


def test_autograd_is_not_upset_by_a_read_or_a_failed_write(pytorch):
    a, w = pytorch.put(np.array([2.0, 3])), pytorch.put(np.ones(2)).requires_grad_()
    loss = (w * a).sum()
    sw.sum(a)
    with pytest.raises(IndexError):
        sw.scatter(a, [0, 2], 5.0)
    loss.backward()
    assert w.grad.tolist() == [2, 3]


def test_a_parameter_serves_where_no_gradient_is_recorded(pytorch):
    torch = pytorch.torch
    weight = torch.nn.Parameter(pytorch.put(np.array([1.0, 2])))
    loss = (weight * weight).sum()
    with pytest.raises(BufferError, match="no_grad"):
        sw.sum(weight)
    with torch.no_grad():
        sw.scatter(weight, [0], 4.0, "add")
        assert sw.sum(weight).item() == 7
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        made_there = weight * 1
        sw.copyto(made_there, 3)
        assert (sw.sum(weight).item(), made_there.tolist()) == (7, [3, 3])


def test_pytorch_gets_a_copy_of_a_reversed_view(pytorch):
    ours = sw.asarray([1, 2, 3], device=pytorch.ours)[::-1]
    assert pytorch.from_dlpack(ours).tolist() == [3, 2, 1]


@pytest.mark.filterwarnings("ignore:.*prototype")
@pytest.mark.parametrize("name", ["torch-cpu"])
def test_misaligned_and_masked_tensors(name):
    torch = load(name).torch
    data = bytearray(b"?" + np.float32([1, 2]).tobytes())
    assert sw.sum(torch.frombuffer(data, dtype=torch.float32, offset=1)).item() == 3
    with pytest.raises(TypeError, match="mask"):
        sw.sum(torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False])))


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("name", ["jax", "jax-cpu"])
def test_jax_arrays_are_never_written(name, write):
    framework = load(name)
    a = framework.put(np.ones(2))
    with pytest.raises(ValueError, match="immutable"):
        WRITES[write](a)
    assert framework.get(framework.from_dlpack(sw.asarray(a))).tolist() == [1, 1]
    copy = sw.asarray(a, copy=True)
    WRITES[write](copy)
    assert copy[0] != 1


@pytest.mark.parametrize("name", ["jax", "jax-cpu"])
def test_jax_takes_a_copy_where_it_expects_its_own_array(name):
    framework = load(name)
    ours = sw.asarray([1, 2], device=framework.ours)
    theirs = framework.jax.numpy.asarray(ours)
    sw.copyto(ours, 0)
    assert theirs.tolist() == [1, 2]


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_an_array_may_be_on_any_gpu(name):
    """With one GPU this only takes the usual path. test_streams.py has a second, fake one."""
    framework, cuda = load(name), load("torch").torch.cuda
    last = cuda.device_count() - 1
    with cuda.device(last) if name == "torch" else framework.cupy.cuda.Device(last):
        array = framework.put(np.arange(5))
    total = sw.sum(array)
    assert (total.item(), total.device, cuda.current_device()) == (10, sw.Device(f"cuda:{last}"), 0)
